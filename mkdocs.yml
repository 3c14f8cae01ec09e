# Build with .ci/docs, which sets MANUAL_DIR.
site_name: xccg
docs_dir: !ENV MANUAL_DIR
use_directory_urls: false  # So that the site opens from a disk.
theme: {name: readthedocs, highlightjs: false}

# Source files and configs are copied, so that links to them work. The models' weights are not.
exclude_docs: |
  !.ci
  __pycache__/
  *.npz
  /xccg/models/**/*.json

not_in_nav: /tests/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: "#"
      # The same anchors as on GitHub.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            allow_inspection: false
            docstring_options: {returns_multiple_items: false, returns_named_value: false}
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            members: false
            show_bases: false
            show_labels: false
            show_overloads: false
            show_root_heading: true
            show_source: false

nav:
  - Home: README.md
  - Tutorials:
      - docs/tutorial-meaning.md
      - docs/tutorial-research.md
  - Guides:
      - docs/installing.md
      - docs/parsing.md
      - docs/logic.md
      - docs/semantics.md
      - docs/switching.md
      - docs/adapting.md
      - docs/training.md
      - docs/distilling.md
      - docs/experiments.md
      - docs/extending.md
      - docs/scaling.md
      - docs/ccgbank.md
      - docs/cvg.md
  - Reference:
      - docs/api.md
      - docs/commands.md
      - docs/input.md
      - docs/formats.md
      - docs/decoding.md
      - docs/lexicon.md
      - docs/settings.md
      - docs/models.md
      - docs/dependencies.md
      - docs/data.md
      - docs/conversion.md
      - docs/architecture.md
      - docs/glossary.md
  - Results:
      - docs/accuracy.md
      - docs/performance.md
      - docs/results.md
  - Model cards:
      - xccg/models/ccg/README.md
      - xccg/models/large/README.md
      - xccg/models/xlarge/README.md
      - xccg/models/cvg/README.md
      - xccg/models/cvg-large/README.md
  - Project:
      - CHANGELOG.md
      - CONTRIBUTING.md
