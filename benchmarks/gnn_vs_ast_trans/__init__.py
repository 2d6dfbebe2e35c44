"""GNNs, the Transformer and AST-Trans on tasks where structure matters."""
