"""What only a validation must check: overlap with training, and whether the model carries over."""
