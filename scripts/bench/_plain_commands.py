"""What a person would write with pandas and scikit-learn in place of each command: `JOB FILE OUT [MODEL]`."""

import sys

import joblib
import numpy as np
import pandas as pd


def label(table: pd.DataFrame, model_file: str | None = None) -> pd.DataFrame:
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.semi_supervised import SelfTrainingClassifier

    if "abstract" in table:
        from sklearn.feature_extraction.text import TfidfVectorizer

        preparation = TfidfVectorizer(min_df=2, sublinear_tf=True)
    else:
        from sklearn.preprocessing import StandardScaler

        preparation = StandardScaler()
    y, classes = pd.factorize(table["label"], sort=True)
    model = make_pipeline(preparation, SelfTrainingClassifier(LogisticRegression(class_weight="balanced")))
    X = preparation.fit_transform(_inputs(table))
    probabilities = model[-1].fit(X, y).predict_proba(X)
    if model_file:
        joblib.dump((model, classes), model_file)
    return _with_results(table, probabilities, classes)


def predict(table: pd.DataFrame, model_file: str) -> pd.DataFrame:
    model, classes = joblib.load(model_file)
    return _with_results(table, model.predict_proba(_inputs(table)), classes)


def cluster(table: pd.DataFrame) -> pd.DataFrame:
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    X = _inputs(table)
    tree = linkage(squareform(1 - np.abs(np.corrcoef(X.to_numpy().T)), checks=False), "complete")
    return pd.DataFrame({"attribute": X.columns, "cluster": fcluster(tree, X.shape[1] // 5, "maxclust")})


def impute(table: pd.DataFrame) -> pd.DataFrame:
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401
    from sklearn.impute import IterativeImputer, KNNImputer

    X = _inputs(table)
    table[X.columns] = (KNNImputer() if len(X) < 5000 else IterativeImputer()).fit_transform(X)  # The faster one.
    return table


def _inputs(table: pd.DataFrame) -> pd.DataFrame | pd.Series:
    return table["title"] + " " + table["abstract"] if "abstract" in table else table.drop(columns=["id", "label"])


def _with_results(table: pd.DataFrame, probabilities: np.ndarray, classes: pd.Index) -> pd.DataFrame:
    results = pd.DataFrame(probabilities.round(6), columns=[f"p_{name}" for name in classes])
    results = results.assign(predicted=classes[probabilities.argmax(axis=1)], confidence=results.max(axis=1))
    return pd.concat([table, results], axis=1)


if __name__ == "__main__":
    job, file, out, *model_file = sys.argv[1:]
    globals()[job](pd.read_csv(file), *model_file).to_csv(out, index=False)
