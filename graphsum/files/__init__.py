"""Reading files, writing them safely, and the limits on their size."""
