# See docs/adapted.md. The other settings are those of contrastive.yaml.
defaults: [contrastive, _self_]
_target_: docvecs.models.adapted.Adapted
name: adapted
start: wordllama  # or a static model's folder or name on the Hugging Face Hub, or an earlier run to go on from
teacher: null     # a sentence-transformers model, by name or folder, whose similarities the table learns
teacher_documents: 5000  # how many it reads, up to 12,000
