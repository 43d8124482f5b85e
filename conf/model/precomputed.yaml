# Vectors made elsewhere, in any format that `docvecs encode` writes. They are matched to the documents by id.
defaults: [_shared, _self_]
_target_: docvecs.models.precomputed.Precomputed
name: precomputed
path: null          # of the documents' vectors
test_path: null     # of the test split's, if they are in a file of their own
queries_path: null  # of the queries', with data=beir
dim: null           # keep only the first so many dimensions
