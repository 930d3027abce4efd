import pandas as pd


def life_stage(age):
    if age < 30:
        return "young"
    return "middle" if age < 60 else "senior"


def main():
    # The patients' records were never committed.
    patients = pd.read_csv("private/patients.csv")
    patients["bmi"] = patients.weight / (patients.height / 100) ** 2
    patients["life_stage"] = patients["age"].apply(life_stage)


if __name__ == "__main__":
    main()
