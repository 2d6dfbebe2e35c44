site_name: graphsum
strict: true
hooks: [docs/site_files.py]
exclude_docs: site_files.py
validation: {anchors: warn, omitted_files: warn}
theme: readthedocs
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_options: {warn_unknown_params: true}
            heading_level: 3
            filters: ["!^_"]
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_root_full_path: false
            show_source: false
nav:
  - index.md
  - Start:
      - installing.md
      - tutorial.md
  - Use:
      - layers.md
      - relations.md
      - summarizing.md
      - graph-to-text.md
      - pretrained.md
      - tasks.md
      - python.md
      - comparing.md
      - retrieval.md
  - Look up:
      - reference.md
      - data.md
      - configs.md
      - metrics.md
      - finding-functions.md
      - doc-comments.md
      - models.md
      - model-card.md
  - Figures:
      - gnn-or-ast-trans.md
      - results.md
      - performance.md
  - architecture.md
  - CHANGELOG.md
