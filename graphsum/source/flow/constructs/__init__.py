"""The kinds of node that the languages share. A row says which of its types is which, and names their parts."""
