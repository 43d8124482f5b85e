defaults: [_shared, _self_]
_target_: docvecs.data.rcv1.Rcv1
name: rcv1
tokenizer: sklearn
max_words: 10000
path: null        # rcv1.tar.xz, or a folder of YYYYMMDD.zip files; null: look in DOCVECS_DATA
test_size: 10000  # chosen at random, the same in every run
