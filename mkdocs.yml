site_name: phonate
site_description: From phone recordings of voices to a screening model whose accuracy can be believed
copyright: A research tool, not a medical device.
use_directory_urls: false  # so that the built site also opens from a folder

theme:
  name: material
  font: false  # no request goes to a third party
  icon:
    logo: material/waveform
  features: [content.code.copy, navigation.footer, navigation.tabs, navigation.top, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
extra_css: [site.css]

hooks: [tools/site_links.py]
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}  # as a code host does

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
not_in_nav: /project/

nav:
  - Home: index.md
  - Tutorials:
      - tutorials/first-study.md
      - tutorials/protocol-to-phone.md
      - tutorials/following-patients.md
      - tutorials/own-method.md
  - Studies:
      - cohort.md
      - report.md
      - covariates.md
      - outcomes.md
      - visits.md
      - validation.md
      - methods.md
      - statistics.md
      - gauntlet.md
      - mpower.md
      - papers.md
  - Voices:
      - recordings.md
      - tasks.md
      - dysphonia.md
      - patient.md
      - change.md
      - features.md
      - standard-sets.md
      - encoders.md
  - Phones:
      - collect.md
      - app.md
  - Python:
      - python.md
      - notebooks.md
      - own-methods.md
  - Reference:
      - glossary.md
      - reference/commands.md
      - Python:
          - reference/python.md
          - reference/measuring.md
          - reference/features.md
          - reference/cohorts.md
          - reference/studies.md
          - reference/models.md
          - reference/tracking.md
          - reference/collecting.md
          - reference/replications.md
          - reference/estimators.md
          - reference/errors.md
      - formats.md
      - scale.md
      - benchmarks.md
  - Project:
      - About: project/README.md
      - project/CHANGELOG.md
      - architecture.md
