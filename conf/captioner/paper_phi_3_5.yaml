# The FLIP authors' captions for val_half_1.
defaults: [file, _self_]
key: Phi_3_5
base_url: https://raw.githubusercontent.com/aplesner/FLIP-Reasoning-Challenge/0cc95dc6570aea017f3f1758d29e0ed4639d6ac6/experiments
published:
  exp0/captions/full_val_split_images__Phi_3_5.json:
    "e1a669c791126ce46737bf83a1f9de4ac9d7878ac46dc88da5baadef152877ed"
