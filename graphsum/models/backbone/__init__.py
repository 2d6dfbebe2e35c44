"""A pretrained encoder-decoder as a generator, with adapters that read the graph."""
