"""Networks that read a prediction off an encoder's states, and have no decoder."""
