title: "spacy-bpm"
description: >-
  Train, measure and package the bpm_coref component. Install it first with
  `pip install -e ".[train]"`. docs/workflow.md describes each step.

vars:
  # The folder that holds the assets. `spacy project assets` only ever writes to assets/.
  data: "assets"
  wordnet: "/usr/share/wordnet"
  cases: "tests/cases/linking.tsv"
  seed: 0
  penalty: "smooth_hinge"
  # The config that `line-search` and `custom-train` use.
  config: "max_margin"
  # For the `custom` workflow: your labelled data, and the weights to start from (null for none).
  train: "corpus/my-train.jsonl"
  dev: "corpus/my-dev.jsonl"
  start: "en_max_margin"
  name: "coref_sm"

directories: ["corpus", "training", "metrics", "packages"]

assets:
  - dest: "assets/gum/coref/ontogum"
    git: {repo: "https://github.com/amir-zeldes/gum", branch: "V11.1.0", path: "coref/ontogum"}
  - dest: "assets/gum/dep"
    git: {repo: "https://github.com/amir-zeldes/gum", branch: "V11.1.0", path: "dep"}
  - dest: "assets/gum/splits.md"
    url: "https://raw.githubusercontent.com/amir-zeldes/gum/V11.1.0/splits.md"
  - dest: "assets/gap/gap-development.tsv"
    url: "https://raw.githubusercontent.com/google-research-datasets/gap-coreference/83135f26025cdd705c04f77e940d0c9201116b80/gap-development.tsv"
  - dest: "assets/gap/gap-validation.tsv"
    url: "https://raw.githubusercontent.com/google-research-datasets/gap-coreference/83135f26025cdd705c04f77e940d0c9201116b80/gap-validation.tsv"
  - dest: "assets/names/ukprocessed.csv"
    url: "https://raw.githubusercontent.com/OpenGenderTracking/globalnamedata/84728b1bff891b30a2ce835059cc6160986c467f/assets/ukprocessed.csv"
  # The rest is only measured on. A git asset cannot name a commit; ours was 3e50db0.
  - dest: "assets/litbank/coref/conll"
    git: {repo: "https://github.com/dbamman/litbank", branch: "master", path: "coref/conll"}
  - dest: "assets/litbank/original/145_middlemarch.txt"
    url: "https://raw.githubusercontent.com/dbamman/litbank/3e50db0ffc033d7ccbb94f4d88f6b99210328ed8/original/145_middlemarch.txt"
  - dest: "assets/litbank/splits/train.ids"
    url: "https://raw.githubusercontent.com/dbamman/lrec2020-coref/master/data/litbank_tenfold_splits/0/train.ids"
  - dest: "assets/litbank/splits/dev.ids"
    url: "https://raw.githubusercontent.com/dbamman/lrec2020-coref/master/data/litbank_tenfold_splits/0/dev.ids"
  - dest: "assets/winobias/pro_stereotyped_type2.txt.dev"
    url: "https://raw.githubusercontent.com/uclanlp/corefBias/0bce984dd081bbc10b0622f326727a024c607895/WinoBias/wino/data/pro_stereotyped_type2.txt.dev"
  - dest: "assets/winobias/anti_stereotyped_type2.txt.dev"
    url: "https://raw.githubusercontent.com/uclanlp/corefBias/0bce984dd081bbc10b0622f326727a024c607895/WinoBias/wino/data/anti_stereotyped_type2.txt.dev"

workflows:
  all: [convert, tables, train, calibrate, evaluate, package]
  weights: [convert, tables, train, calibrate, train-max-antecedent, ship]
  demo: [demo-convert, demo-train, demo-evaluate]
  custom: [custom-convert, custom-train, custom-package]

commands:
  - name: convert
    help: "Parse the corpora with en_core_web_sm, into corpus/"
    script:
      - "python -m scripts.convert corpus --data '${vars.data}'"
    deps: ["scripts/convert.py", "scripts/corpora.py", "corpus/sample/train.txt"]
    outputs: ["corpus/train", "corpus/calibration.spacy", "corpus/dev.spacy", "corpus/test.spacy"]

  - name: tables
    help: "Learn the lexicon and the boundary model"
    script:
      - "python -m scripts.tables '${vars.data}' '${vars.wordnet}' corpus/train/ontogum.spacy training/tables.npz"

  - name: train
    help: "Train the default model: latent, cost-weighted max-margin"
    script:
      - "python -m spacy train configs/max_margin.cfg -o training/max_margin --paths.train corpus/train --paths.dev corpus/dev.spacy --paths.tables training/tables.npz --system.seed ${vars.seed}"

  - name: calibrate
    help: "Fit the default model's confidences on held-out data"
    script:
      - "python -m spacy_bpm calibrate training/max_margin/model-last corpus/calibration.spacy"

  - name: evaluate
    help: "Score the default model on OntoGUM dev"
    script:
      - "python -m spacy_bpm evaluate training/max_margin/model-last corpus/dev.spacy --reuse-parse -o metrics/dev.json"

  - name: package
    help: "Build a wheel of en_core_web_sm with the default model, in packages/"
    script:
      - "python -m spacy assemble configs/assemble.cfg training/assembled --paths.trained training/max_margin/model-last"
      - "python -m spacy package training/assembled packages --name ${vars.name} --build wheel --force"

  - name: train-max-antecedent
    help: "Train and calibrate the 2004 model"
    script:
      - "python -m spacy train configs/max_antecedent.cfg -o training/max_antecedent --paths.train corpus/train --paths.dev corpus/dev.spacy --paths.tables training/tables.npz --system.seed ${vars.seed}"
      - "python -m spacy_bpm calibrate training/max_antecedent/model-last corpus/calibration.spacy"

  - name: ship
    help: "Replace the weights inside the package with the two trained models"
    script:
      - "python -m scripts.ship training/max_margin/model-last en_max_margin"
      - "python -m scripts.ship training/max_antecedent/model-last en_max_antecedent"

  - name: train-paper
    help: "Train the 2005 objective as written; --vars.penalty hinge for the plain hinge"
    script:
      - "python -m spacy train configs/paper_2005.cfg -o training/paper_2005 --components.bpm_coref.objective.penalty ${vars.penalty} --paths.train corpus/train --paths.dev corpus/dev.spacy --paths.tables training/tables.npz --system.seed ${vars.seed}"

  - name: line-search
    help: "Train configs/<vars.config>.cfg by full-batch gradient descent"
    script:
      - "python -m spacy_bpm descend configs/${vars.config}.cfg -o training/${vars.config}_line_search --steps 60 --paths.train corpus/train --paths.dev corpus/dev.spacy --paths.tables training/tables.npz --system.seed ${vars.seed}"

  - name: evaluate-beam
    help: "Score the 2004 model on OntoGUM dev with beam search"
    script:
      - "python -m spacy assemble configs/beam.cfg training/beam --paths.weights training/max_antecedent/model-last"
      - "python -m spacy_bpm evaluate training/beam corpus/dev.spacy --reuse-parse"

  - name: compare
    help: "Train and print the table of objectives, solvers and decoders"
    script:
      - "python -m scripts.compare corpus training/tables.npz"

  - name: benchmark
    help: "Measure the shipped weights: accuracy, time and memory"
    script:
      - "python -m scripts.benchmark '${vars.data}' corpus '${vars.cases}'"

  - name: errors
    help: "Print the shipped weights' errors on OntoGUM dev, by kind"
    script:
      - "python -m scripts.errors corpus/dev.spacy"

  - name: margin-plot
    help: "Plot precision and recall against the margin (needs matplotlib)"
    script:
      - "python -m scripts.margin_plot corpus/dev.spacy docs/margin.png"

  - name: fine-tuning
    help: "Measure what 20 labelled documents bring, on LitBank"
    script:
      - "python -m scripts.fine_tuning '${vars.data}' corpus"

  - name: demo-convert
    help: "Parse the sample in corpus/sample/"
    script:
      - "python -m scripts.convert corpus/demo"

  - name: demo-train
    help: "Train on the sample"
    script:
      - "python -m spacy train configs/max_margin.cfg -o training/demo --paths.train corpus/demo/train.spacy --paths.dev corpus/demo/dev.spacy --training.eval_frequency 40"

  - name: demo-evaluate
    help: "Score that model on the sample's dev part"
    script:
      - "python -m spacy_bpm evaluate training/demo/model-last corpus/demo/dev.spacy --reuse-parse -o metrics/demo.json"

  - name: custom-convert
    help: "Parse your own data"
    script:
      - "python -m spacy_bpm convert '${vars.train}' -o corpus/custom/train.spacy"
      - "python -m spacy_bpm convert '${vars.dev}' -o corpus/custom/dev.spacy"

  - name: custom-train
    help: "Train on it, calibrate and score"
    script:
      - "python -m spacy train configs/${vars.config}.cfg -o training/custom --paths.train corpus/custom/train.spacy --paths.dev corpus/custom/dev.spacy --paths.weights ${vars.start} --training.eval_frequency 50"
      - "python -m spacy_bpm calibrate training/custom/model-last corpus/custom/dev.spacy"
      - "python -m spacy_bpm evaluate training/custom/model-last corpus/custom/dev.spacy --reuse-parse"

  - name: custom-package
    help: "Build a wheel of en_core_web_sm with that model"
    script:
      - "python -m spacy assemble configs/assemble.cfg training/custom-assembled --paths.trained training/custom/model-last"
      - "python -m spacy package training/custom-assembled packages --name ${vars.name} --build wheel --force"
