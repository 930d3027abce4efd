"""Recognising a table's columns."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cli, cli_json, ranged_table, refusal, write_database

from harvester.candidates import recognise
from harvester.concepts import Profile, load_ontology, matcher_for, slug
from harvester.formula.expression import Column
from harvester.formula.operations import call
from harvester.tables import Table

MONEY = (1000.0, 9000.0)


def matches(**columns):
    return [each.match for each in recognise(Table(ranged_table(**columns)), load_ontology())]


def concepts(**columns):
    return [each.concept and each.concept.name for each in matches(**columns)]


def test_names_are_split_into_words():
    names = ("ApplicantIncome", "BMIValue", "Term (months)", "年収", "%")
    assert list(map(slug, names)) == ["applicant_income", "bmi_value", "term_months", "年収", "%"]


@pytest.mark.parametrize(
    ("name", "concept"),
    [
        ("LN_AMT", "loan_amount"),
        ("amountofloan", "loan_amount"),
        ("Customer's yearly earnings (EUR)", "income"),
        ("Q3. How much do you earn each month?", "income"),
        ("coapplicantearn", "coapplicant_income"),
        ("amtofln", "loan_amount"),
        ("CoBorrowerSalary", "coapplicant_income"),
        ("instalments_pcm", "installment"),
        ("revolvng_balance", "revolving_balance"),
        ("顧客年収", "income"),
        ("ＬＯＡＮ　ＡＭＯＵＮＴ", "loan_amount"),  # noqa: RUF001
        ("log_income", None),
        ("income_change", None),
        ("income_id", "identifier"),
        ("x17", None),
        ("value", None),
    ],
)
def test_a_name(name, concept):
    assert concepts(**{name: (1000, 9000)}) == [concept]


@pytest.mark.parametrize(
    ("name", "span", "unit"),
    [
        ("body_height", (1.5, 2.0), "m"),
        ("body_height", (150, 200), "cm"),
        ("body_height", (62, 82), "inch"),
        ("body_weight", (50, 110), "kg"),
        ("body_weight", (120, 240), "pound"),
        ("body_weight_lbs", (90, 130), "pound"),
        ("age", (7000, 25000), "day"),
        ("monthly_salary", MONEY, "per_month"),
        ("trip_distance", (1, 30), None),
    ],
)
def test_a_unit_is_read_off_the_name_or_the_values(name, span, unit):
    [match] = matches(**{name: span})
    assert match.concept and (match.unit and match.unit.name) == unit


def test_values_can_overrule_a_name():
    found = matches(cholesterol=(1, 3), loan=(0, 1), income=["low", "high"])
    assert [each.name for each in found if each.concept and each.concept.kind in ("money", "measure")] == []
    assert "not usual" in found[0].reason and "only 0 and 1" in found[1].reason


def test_neighbours_decide_what_an_ambiguous_name_means():
    assert concepts(tenure=(60, 360), loan_amount=MONEY, interest_rate=(3.0, 9.0))[0] == "loan_term"
    assert concepts(tenure=(1, 60), monthly_charges=(20.0, 90.0), total_charges=MONEY)[0] == "customer_tenure"
    assert concepts(tenure=(1, 30), job_level=(1, 5), job_satisfaction=(1, 4))[0] == "company_tenure"
    assert concepts(price=MONEY, bedrooms=(1, 5), bathrooms=(1, 3))[0] == "house_price"
    assert concepts(tenure=(1, 60)) == [None]


@given(st.lists(st.text(max_size=30) | st.sampled_from(["age", "tenure", "weight", "loan amt", "price"]), unique=True))
def test_any_header_is_matched_alike_in_any_order(names):
    matcher, profiles = matcher_for(load_ontology()), list(map(Profile, names))
    found = matcher.match(profiles)
    assert found == matcher.match(profiles[::-1])[::-1]
    assert all(0 <= each.confidence < 1 and each.reason for each in found)


@pytest.fixture
def folder(tmp_path):
    ranged_table(**{"qq": MONEY, "Salary": MONEY, "a: 'b'\n#c": MONEY}).to_csv(tmp_path / "t.csv", index=False)
    write_database(tmp_path / "db.ttl", {"burden": call("div", Column("LoanAmount"), Column("monthly_income"))})
    return tmp_path


def suggested(folder, *options):
    return [
        each["expression"] for each in cli_json("suggest", "t.csv", "--db", "db.ttl", *options, cwd=folder)["features"]
    ]


def test_a_mapping_is_written_corrected_and_used(folder):
    assert "reads as 'salary'" in cli("concepts", "t.csv", "-o", "map.yaml", cwd=folder).stdout
    assert suggested(folder, "--concepts", "map.yaml") == []
    mapping = folder / "map.yaml"
    text = mapping.read_text().replace('"qq": unknown', '"qq": loan_amount')
    mapping.write_text(text.replace(": income", ": income in per_year"))
    assert suggested(folder, "--concepts", "map.yaml") == ["qq / (Salary / 12)"]
    assert "may hold your corrections" in refusal("concepts", "t.csv", "-o", "map.yaml", cwd=folder)
    mapping.write_text(text.replace(": income", ": ignore"))
    assert suggested(folder, "--concepts", "map.yaml") == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("columns: {qq: loan_amont}", "did you mean loan_amount"),
        ("columns: {Salary: income in kg}", "per_month"),
        ("columns: {Salry: income}", "did you mean 'Salary'"),
        ("columns: [qq]", "expected `columns:`"),
    ],
)
def test_a_mistake_in_a_mapping_is_named(folder, text, said):
    (folder / "map.yaml").write_text(text)
    assert said in refusal("concepts", "t.csv", "--concepts", "map.yaml", cwd=folder)


def test_a_concept_of_ones_own_matches_at_once(folder):
    (folder / "own.ttl").write_text(
        "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"
        '<https://example.invalid/terms#churn_risk> a skos:Concept ; skos:altLabel "chrn_rsk", "αποχώρηση" .\n'
        '<urn:harvester:concept:loan_amount> skos:altLabel "qq" .'
    )
    assert suggested(folder, "--ontology", "own.ttl") == ["qq / Salary"]
    write_database(folder / "db.ttl", {"doubt": call("sqrt", Column("chrn_rsk"))})
    ranged_table(Αποχώρηση=(0.0, 1.0)).to_csv(folder / "t.csv", index=False)
    assert cli_json("concepts", "t.csv", "--ontology", "own.ttl", cwd=folder)["columns"][0]["concept"] == "churn_risk"
    assert suggested(folder, "--ontology", "own.ttl") == ["sqrt(Αποχώρηση)"]


def test_empty_and_infinite_columns_are_no_trouble():
    frame = ranged_table(income=MONEY).assign(age=np.nan, bmi=np.inf)
    assert [each.match.column for each in recognise(Table(frame), load_ontology())] == ["income", "age", "bmi"]
