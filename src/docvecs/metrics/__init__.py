"""torchmetrics classes. They know vectors and labels, and nothing of models or corpora.

`Retrieval`, `FiveShot` and `Search` also take SciPy's sparse rows, so that tf-idf is scored by the same code.
"""
