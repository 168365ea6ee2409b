"""File readers and the text vectoriser. Each imports its library itself, to count only its memory."""

from pathlib import Path

import numpy as np
from common import Outcome, best_time


def liac_arff(folder: Path, sparse: float) -> Outcome:
    import arff

    def read() -> int:
        with (folder / "train.arff").open() as file:
            loaded = arff.load(file, encode_nominal=True, return_type=arff.LOD if sparse else arff.DENSE)
        return len(loaded["data"])

    seconds, rows = best_time(read)
    return Outcome(seconds, f"{rows} rows")


def scipy_arff(folder: Path) -> Outcome:
    from scipy.io.arff import loadarff

    seconds, (data, _) = best_time(lambda: loadarff(folder / "train.arff"))
    return Outcome(seconds, f"{len(data)} rows")


def libsvm(folder: Path) -> Outcome:
    from sklearn.datasets import load_svmlight_file

    path = str(folder / "train.svm")
    seconds, (x, _) = best_time(lambda: load_svmlight_file(path, dtype=np.float32, multilabel=True))
    return Outcome(seconds, f"{x.shape[0]} rows")


def csv(folder: Path, arrow: float) -> Outcome:
    import pandas

    engine = "pyarrow" if arrow else "c"
    seconds, frame = best_time(lambda: pandas.read_csv(folder / "train.csv", engine=engine))
    return Outcome(seconds, f"{len(frame)} rows")


def parquet(folder: Path) -> Outcome:
    import pandas

    seconds, frame = best_time(lambda: pandas.read_parquet(folder / "train.parquet"))
    return Outcome(seconds, f"{len(frame)} rows")


def workbook(folder: Path) -> Outcome:
    """In openpyxl's fastest mode, which only streams the values."""
    import openpyxl

    def read() -> int:
        book = openpyxl.load_workbook(folder / "train.xlsx", read_only=True, data_only=True)
        return len(list(book.worksheets[0].values)) - 1

    seconds, rows = best_time(read)
    return Outcome(seconds, f"{rows} rows")


def export(folder: Path, as_workbook: float) -> Outcome:
    """Has pandas write the file that both sides then read."""
    import pandas

    frame = pandas.read_csv(folder / "train.csv")
    if as_workbook:
        frame.to_excel(folder / "train.xlsx", index=False)
    else:
        frame.to_parquet(folder / "train.parquet")
    return Outcome(0, f"{len(frame)} rows")


def tfidf(folder: Path) -> Outcome:
    """Set as mlc's: words and pairs of words that occur in two texts, with logarithmic counts."""
    import pandas
    from sklearn.feature_extraction.text import TfidfVectorizer

    columns = pandas.read_csv(folder / "train.csv", dtype=str, keep_default_na=False)
    texts = max((columns[name].tolist() for name in columns), key=lambda cells: len("".join(cells)))
    vectoriser = TfidfVectorizer(
        token_pattern=r"\w+|[?!$%]", ngram_range=(1, 2), min_df=2, sublinear_tf=True, dtype=np.float32
    )
    seconds, rows = best_time(lambda: vectoriser.fit_transform(texts))
    return Outcome(seconds, f"{rows.shape[1]} terms")
