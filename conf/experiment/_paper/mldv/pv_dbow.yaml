# The paper's form: training documents keep their vectors, and new ones are trained in the same way.
keep_vectors: true
prior: null
# The paper removes stop words, and the common words that are left tell the classes apart.
subsample: 1.0
epochs: 25
lr: 0.15
svd_start: false
