# The FLIP authors' summaries for val_half_1 and val_half_2.
defaults: [file, _self_]
key: nvm_Llama3_51B__ViPLlava_13B
base_url: https://raw.githubusercontent.com/aplesner/FLIP-Reasoning-Challenge/0cc95dc6570aea017f3f1758d29e0ed4639d6ac6/experiments
published:
  exp2/full_val_split_images_nvm_Llama3_51B__ViPLlava_7B,ViPLlava_13B_SUMMARY.json:
    "cec4f86f852e91c37a3c7093d6842ae9769b684250eef9135a9e5b18e4770aba"
  exp2/full_val_split_half_2_nvm_Llama3_51B__ViPLlava_13B,BLIP2_flan_t5_xxl_SUMMARY.json:
    "a72bf45cda20718529398ab96113525fd013dac2221db0fd8323388f46282e2c"
