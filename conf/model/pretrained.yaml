# A sentence-transformers model, scored as it is. It needs: pip install '.[pretrained]'
defaults: [_shared, _self_]
_target_: docvecs.models.pretrained.Pretrained
name: pretrained
source: sentence-transformers/all-MiniLM-L6-v2  # a folder, or a name on the Hugging Face Hub, which is downloaded
dim: null                                       # keep only the first so many dimensions
