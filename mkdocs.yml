site_name: imitation
site_dir: build/site
strict: true
use_directory_urls: false  # So that the site also opens from a folder.
theme:
  name: readthedocs
  highlightjs: false
hooks: [scripts/site_pages.py]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            show_root_heading: true
            show_if_no_docstring: true
            show_signature_annotations: true
            show_source: false
            show_bases: false
            inherited_members: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Overview: index.md
  - Tutorials: [tutorial.md, motion.md, goals.md, robot-tutorial.md]
  - Training: [recipe.md, configuration.md, methods.md, cloning.md, robots.md, compiling.md]
  - Data and envs: [demonstrations.md, recording.md, checking.md, quality.md, environments.md]
  - Experiments: [runs.md, evaluating.md, sweeps.md, python.md, results.md]
  - Reference: [keys.md, api.md, formats.md, migrating.md, changelog.md]
  - Developing: [architecture.md, extending.md, contributing.md]
