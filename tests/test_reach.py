"""Repositories as they really are: spread over files, out of order, without their data."""

import zipfile

import pandas as pd
from support import HEADER, LOAD, evaluate, formulas, harvest, make_repository, notebook, orders, program

from harvester.formula.expression import Column, Kind, columns_of


def test_data_is_found_by_base_name(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("inner/packed.csv", orders().to_csv(index=False))
    paths = [
        r"r'C:\Users\me\ORDERS.csv'",
        r"'data\train.csv'",
        "'/kaggle/input/x/packed.csv'",
        "'https://host.invalid/orders.csv?raw=1'",
        "'renamed.csv'",
    ]
    files = {
        f"p{n}.py": f"{HEADER}df = pd.read_csv({path})\ndf['f{n}'] = df.price * df.cost" for n, path in enumerate(paths)
    }
    report = harvest(make_repository(tmp_path, files | {"deep/train.csv": orders().to_csv(index=False)}))
    assert len(report.sightings) == len(paths) and not any(each.made_up_data for each in report.sightings)


def test_lineage_passes_through_a_file_and_a_module(tmp_path):
    files = {
        "lib/steps.py": "def add_margin(table):\n    table['margin'] = table.price - table.cost\n    return table",
        "z_prepare.py": LOAD
        + "from lib.steps import add_margin\ndf['noisy'] = np.random.rand(len(df))\n"
        + "add_margin(df).to_csv('D:/project/stage.csv')",
        "a_model.ipynb": notebook(
            HEADER + "df = pd.read_csv('../stage.csv')",
            "df['share'] = df.margin / df.price\ndf['worse'] = df.noisy * 2",
        ),
    }
    report = harvest(make_repository(tmp_path, files))
    assert formulas(report) == {"margin": "price - cost", "share": "(price - cost) / price"}
    assert {(each.program, each.cell, each.line) for each in report.sightings} == {
        ("lib/steps.py", None, 2),
        ("a_model.ipynb", 2, 1),
    }
    assert program(report, "a_model.ipynb").rejected == {"worse": "random"}


def test_cells_out_of_order_and_broken(tmp_path):
    cells = [
        "df['share'] = df['margin'] / df.price * PERCENT",
        LOAD,
        "this is prose\ndf['units'] = df.units ** ** 2",
        "df['margin'] = df.price - df.cost",
    ]
    cells += ["df['suspect'] = df.units * 2", "PERCENT = 100"]
    report = harvest(make_repository(tmp_path, {"main.ipynb": notebook(*cells)}))
    assert formulas(report) == {"margin": "price - cost", "share": "(price - cost) / price * 100"}
    assert "failed statement" in program(report, "main.ipynb").rejected["suspect"]


def test_python_2_keeps_its_division(tmp_path):
    code = LOAD + "print 'rows', len(df)\nfor i in xrange(1): df['out'] = df.price * (7 / 2) + df.units / 2"
    assert formulas(harvest(make_repository(tmp_path, {"main.py": code}, date="2015-01-01"))) == {
        "out": "price * 3 + units / 2"
    }


def test_a_formula_inside_feature_engine(tmp_path):
    code = """
from feature_engine.creation import MathFeatures, RelativeFeatures
from feature_engine.imputation import MeanMedianImputer
from sklearn.pipeline import make_pipeline
steps = [MeanMedianImputer(variables=['rebate']), MathFeatures(['price', 'cost'], func=['sum'])]
steps += [RelativeFeatures(['rebate'], ['price'], ['mul'])]
made = make_pipeline(*steps[::2]).fit_transform(df)
made = RelativeFeatures(['price'], ['cost'], ['sub', 'div']).fit_transform(df)
"""
    found = formulas(harvest(make_repository(tmp_path, {"main.py": LOAD + code})))
    # The imputer's median must not come out as a constant.
    assert found == {
        "rebate_mul_price": "rebate * price",
        "price_sub_cost": "price - cost",
        "price_div_cost": "price / cost",
    }


def test_a_missing_table_is_made_up_from_the_code(tmp_path):
    code = """
df = pd.read_csv('private.csv').drop(columns=['id'])
df['adult'] = (df.age >= 18) & (df['sex'] == 'F')
df['grade'] = df['size'].map({'S': 1, 'L': 3}) * df['weight'].fillna(0)
df['month'] = pd.to_datetime(df['sold'], format='%d/%m/%Y').dt.month
for part in ('a', 'b'):
    df[f'{part}_share'] = df[f'{part}_count'] / df['total']
df.to_csv('stage.csv')
"""
    files = {
        "first.py": HEADER + code,
        "second.py": HEADER + "df = pd.read_csv('stage.csv')\ndf['big'] = df['grade'] * df['other']",
    }
    report = harvest(make_repository(tmp_path, files, data=False))
    assert formulas(report) == {
        "adult": "age >= 18 and sex == 'F'",
        "grade": "map(size, {'S': 1, 'L': 3}) * fill(weight, 0)",
        "month": "month(sold)",
        "a_share": "a_count / total",
        "b_share": "b_count / total",
        "big": "map(size, {'S': 1, 'L': 3}) * fill(weight, 0) * other",
    }
    assert all(each.made_up_data and not each.ranges for each in report.sightings)


def test_made_up_values_stay_out_of_formulas(tmp_path):
    code = """
df = pd.read_csv('private.csv')
df['relative'] = df['loan'] / df.groupby('region')['loan'].transform('mean')
weights = {'N': 1.1, 'S': 0.9}
df['weighted'] = df['side'].apply(lambda side: weights.get(side, 1.0)) * df['loan']
df['others'] = pd.get_dummies(df['kin']).iloc[:, 1:].sum(axis=1)
"""
    report = harvest(make_repository(tmp_path, {"main.py": HEADER + code}, data=False))
    assert Column("region", Kind.TEXT) in columns_of(report.sightings[0].tree)
    assert formulas(report)["weighted"] == "fill(map(side, {'N': 1.1, 'S': 0.9}), 1) * loan"
    assert "made-up" in program(report, "main.py").rejected["others"]


def test_a_missing_table_has_the_columns_that_rows_and_texts_need(tmp_path):
    code = """
df = pd.read_csv('private.csv')
df['ratio'] = df.apply(lambda row: row.loan / row.age, axis=1)
df['area'] = [row.width * row.depth for row in df.itertuples()]
df['both'] = df['region'] + '_' + df['term'].astype(str)
df[['last', 'first']] = df.name.str.split(',', expand=True)
"""
    found = formulas(harvest(make_repository(tmp_path, {"main.py": HEADER + code}, data=False)))
    assert set(found) == {"ratio", "area", "both", "last", "first"}


def test_an_unfinished_column_is_not_stored(tmp_path):
    code = "df['out'] = df.rebate / df.price\ndf['out'] = df['out'].fillna(0)"
    [sighting] = harvest(make_repository(tmp_path, {"main.py": LOAD + code})).sightings
    assert (sighting.tree.operation, sighting.line) == ("fill", 4)


def test_a_part_that_is_written_back_is_one_branch(tmp_path):
    code = "big = df.units > 9\npart = df[big].copy()\npart['out'] = part.price * 2\ndf.loc[big, 'out'] = part['out']"
    [sighting] = harvest(make_repository(tmp_path, {"main.py": LOAD + code})).sightings
    assert sighting.tree.operation == "where"


def test_a_very_long_sum_costs_only_its_statement(tmp_path):
    terms = " +\n".join(["df.cost"] * 600)
    code = f"df['cost'] = ({terms})\ndf['out'] = df.price * 2\ndf['suspect'] = df.cost * 2"
    assert formulas(harvest(make_repository(tmp_path, {"main.py": LOAD + code}))) == {"out": "price * 2"}


def test_saved_outputs_show_what_a_missing_table_held(tmp_path):
    shown = pd.DataFrame({"span": ["3~9", "4~12", "7~8"], "unused": [1, 2, 3]}).to_html()
    cells = [HEADER + "df = pd.read_csv('gone.csv')", "df['end'] = df.span.str.split('~').str[1].astype(int)"]
    [sighting] = harvest(
        make_repository(tmp_path, {"main.ipynb": notebook(*cells, outputs=[shown])}, data=False)
    ).sightings
    assert sighting.column == "end" and "unused" in sighting.headers[0]


def test_a_large_table_is_cut_but_keeps_its_rare_rows(tmp_path):
    table = orders(rows=30_000)
    table.loc[17_777, "shop"] = "Rare"
    code = LOAD + "df = pd.get_dummies(df, columns=['shop'])\ndf['out'] = df.shop_Rare * df.price\n"
    code += "if len(df) < 5000: df['cut'] = df.price * 2"
    found = formulas(
        harvest(make_repository(tmp_path, {"main.py": code, "orders.csv": table.to_csv(index=False)}, data=False))
    )
    assert found["out"] == "int(shop == 'Rare') * price" and "cut" in found


def test_slow_work_and_idle_programs_are_skipped(tmp_path):
    slow = "import time\nfrom sklearn.svm import SVR\ntime.sleep(999)\nSVR().fit(df, df.price)\n"
    slow += "df.plot.bar().set_title('x')\n"
    files = {
        "main.py": LOAD + slow + "df['out'] = df.price * 2",
        "idle.py": LOAD + "while True: df.describe()",
        "latin.py": b"x = '\xe9'",
    }
    report = harvest(make_repository(tmp_path, files), seconds=20)
    assert {each.path: each.summary() for each in report.programs} == {
        "main.py": "1 formula",
        "idle.py": "derives no column, so it was not run",
        "latin.py": "cannot be decoded (SyntaxError)",
    }


def test_a_column_with_an_outlier_put_right_is_still_that_column(tmp_path):
    code = "df['net'] = df.price - df.cost\ndf['net'][df.net.idxmin()] = 5.0\ndf.loc[df.net.idxmax(), 'net'] = 5.0\n"
    report = harvest(make_repository(tmp_path, {"main.py": LOAD + code + "df['out'] = np.log(df.net)"}))
    assert formulas(report)["out"] == "log(price - cost)"


def test_a_column_built_in_steps_has_one_formula_and_cleaning_has_none(tmp_path):
    code = "df['rebate'] = df.rebate.fillna(0)\ndf['size'] = 0\n"
    code += "df.loc[df.units > 9, 'size'] = 1\ndf.loc[df.units > 30, 'size'] = 2"
    [sighting] = harvest(make_repository(tmp_path, {"main.py": LOAD + code})).sightings
    assert sighting.column == "size" and [name for name, _, _ in sighting.ranges] == ["units"]


def test_rewritten_python_behaves_as_plain_python(tmp_path):
    code = """
import contextlib, dataclasses, functools
order = []
def note(value):
    order.append(value)
    return value
@dataclasses.dataclass
class Base:
    size: int = 2
    def grow(self): return self.size
class Child(Base):
    __hidden = 3
    steps = [each * 2 for each in range(2)]
    def grow(self):
        self.__hidden += 1
        return super().grow() + self.__hidden + self.steps[1]
def count():
    total = 0
    def add(n):
        nonlocal total
        total += n
    for n in range(9):
        if n % 2: continue
        if n > 6: break
        add(n)
    else:
        add(1000)
    yield from (total, *[1, 2][::-1])
items = {'k': [1, 2, 3]}
items[note('k')][note(1):] += [note(4)]
first, (second, *rest) = 1, count()
match {'a': -1}:
    case {'a': -1}: matched = 1
with contextlib.suppress(ZeroDivisionError):
    chained = 1 < note(2) < 3 and not None or 1 / 0
text = f"{first!r:>3}{second}{(half := 0.5):.2f}"
result = Child().grow() + sum(items['k']) + sum(rest) + matched + chained
result += len(text) + functools.reduce(max, [1, 5]) + half
result += len(order) * 100 + ('k', 1, 4, 2).index(order[2]) + eval('first + 1') + (order is not None)
df['out'] = df.price + result
"""
    scope = {"df": orders()}
    exec(code, scope)
    report = harvest(make_repository(tmp_path, {"main.py": LOAD + code}))
    assert (formulas(report), program(report, "main.py").first_failure) == ({"out": f"price + {scope['result']}"}, "")


def test_frame_wide_cleaning_that_changed_no_row_is_kept(tmp_path):
    code = """
df = df.replace('Lugdunum', 'Lyon').fillna(0)
df['local'] = df.shop == 'Lyon'
df['margin'] = df.price - df.cost
df['month'] = pd.to_datetime(df.placed).dt.month
"""
    found = formulas(harvest(make_repository(tmp_path, {"main.py": LOAD + code})))
    assert "Lugdunum" in found["local"]
    assert (found["margin"], found["month"]) == ("fill(price, 0) - fill(cost, 0)", "month(placed)")


def test_made_up_text_fits_a_helper_and_a_prefix(tmp_path):
    code = """
def as_score(grades):
    return grades.map({'Ex': 2, 'Gd': 1}).fillna(0)
df = pd.read_csv('absent.csv')
df['score'] = as_score(df['quality']) * df['area']
df['group'] = df['code'].str[:2].map({'FD': 'food', 'DR': 'drink'})
"""
    assert set(formulas(harvest(make_repository(tmp_path, {"main.py": HEADER + code})))) == {"score", "group"}


def test_made_up_numbers_pass_filters_and_reach_thresholds(tmp_path):
    code = """
df = pd.read_csv('absent.csv')
df[['sand', 'ash']] *= 2
df['mix'] = df['sand'] + df['ash']
df['has_porch'] = df['open'] + df['closed'] > 0
df['is_new'] = df['YearBuilt'] == df['YrSold']
df = df[df['a'].between(40, 43) & df['b'].between(40, 43) & df['c'].between(-75, -73) & df['d'].between(-75, -73)]
BOX = [40.61, 40.66]
df['inside'] = df['a'].between(BOX[0], BOX[1])
"""
    found = formulas(harvest(make_repository(tmp_path, {"main.py": HEADER + code})))
    assert {"mix", "has_porch", "is_new", "inside"} <= set(found)


def test_masked_write_that_met_no_row_stays_in_the_mapping(tmp_path):
    code = """
codes = df.tier.copy()
for name, code in [('gold', 1), ('plain', 2), ('silver', 3)]:
    codes[codes == name] = code
df['out'] = codes
"""
    [sighting] = harvest(make_repository(tmp_path, {"main.py": LOAD + code})).sightings
    assert evaluate(sighting.tree, pd.DataFrame({"tier": ["silver", "gold"]})).tolist() == [3, 1]
