# The FLIP authors' captions for val_half_1 and val_half_2.
defaults: [file, _self_]
key: BLIP2_2_7B
base_url: https://raw.githubusercontent.com/aplesner/FLIP-Reasoning-Challenge/0cc95dc6570aea017f3f1758d29e0ed4639d6ac6/experiments
published:
  exp0/captions/full_val_split_images__BLIP2_2_7B.json:
    "ba1a2bf6cff7d1f62adedd8cca5d4207f1420f824e6ac86310bb986c7bcf6563"
  exp0/captions/full_val_split_half_2__BLIP2_6_7B_COCO,BLIP2_2_7B.json:
    "ef8175ee8a92823e6673c4d8f6d418fc0af83cc55943feb98194c815d70ef794"
