# The FLIP authors' summaries for val_half_1.
defaults: [file, _self_]
key: nvm_Llama3_51B__ViPLlava_7B
base_url: https://raw.githubusercontent.com/aplesner/FLIP-Reasoning-Challenge/0cc95dc6570aea017f3f1758d29e0ed4639d6ac6/experiments
published:
  exp2/full_val_split_images_nvm_Llama3_51B__ViPLlava_7B,ViPLlava_13B_SUMMARY.json:
    "cec4f86f852e91c37a3c7093d6842ae9769b684250eef9135a9e5b18e4770aba"
