import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

loans = pd.read_csv("C:\\Users\\me\\Desktop\\loans.csv")
loans["LoanAmount"] = loans["LoanAmount"].fillna(loans["LoanAmount"].median())

loans["TotalIncome"] = loans["ApplicantIncome"] + loans["CoapplicantIncome"]
loans["TotalIncome_log"] = np.log(loans["TotalIncome"])
loans["LoanToIncome"] = loans["LoanAmount"] / loans["TotalIncome"]

inputs = loans[["TotalIncome_log", "LoanToIncome"]]
loans["Predicted"] = RandomForestClassifier().fit(inputs, loans["Approved"]).predict(inputs)
