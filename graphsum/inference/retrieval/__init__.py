"""`decoding.neighbours`: the pieces that followed similar decoder states in training, mixed into each step.

This is kNN-MT (Khandelwal et al., 2021), with a weight that falls as the nearest state gets further away.
"""
