# See docs/adapted.md. The other settings are those of contrastive.yaml.
defaults: [contrastive, _self_]
_target_: docvecs.models.adapted.Adapted
name: adapted
start: wordllama  # or a static model's folder or name on the Hugging Face Hub, or an earlier run to go on from
