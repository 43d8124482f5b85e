defaults: [_shared, _self_]
_target_: docvecs.models.lsi.Lsi
name: lsi
tf_idf: true             # unit-length tf-idf with log counts, and not raw counts
full_weight_words: 300   # with tf-idf, a document of fewer distinct words counts for less; 1: all count alike
iterations: 4            # of the randomised SVD
max_tokens: 30_000_000   # a larger corpus is sampled
