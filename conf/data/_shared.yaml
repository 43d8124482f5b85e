# Settings that every corpus has. A corpus's file lists only what it overrides.
name: ???
tokenizer: standard # or unicode, sklearn or whitespace: see docs/serving.md
max_words: null     # keep only the commonest words
min_docs: null      # a word must be in this many training documents; null: 1 under 2,000 documents, else 2
min_count: 1        # and must occur this often
val_fraction: 0.1   # the validation part of the training split, 2,000 documents at most
hold_out: null      # keep the validation part out of the fit; null: only in searches, and sweeps over models or settings
fit_on_test: false  # learn from the test split's texts too
