# The prompt that goes with pictures, without the pictures and with no word that they are missing.
effect: absent
