# The paper removes stop words, and the common words that are left tell the classes apart.
subsample: 1.0
epochs: 25
lr: 0.15
prior: 15.0
svd_start: false
