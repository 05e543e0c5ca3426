title: "spacy-bpm"
description: >-
  Train, measure and package the bpm_coref component. Install it first with
  `pip install -e ".[train]"`. docs/workflow.md describes each step.

vars:
  # The folder that holds the assets. `spacy project assets` only ever writes to assets/.
  data: "assets"
  wordnet: "/usr/share/wordnet"
  cases: "tests/cases"
  seed: 0
  penalty: "smooth_hinge"
  # The config that `line-search` uses.
  config: "max_margin"
  # For the encoders. A lesson is PATH:SCHEME:PASSES, where the scheme says whose labels the file has.
  device: "cpu"
  teacher: "--base FacebookAI/roberta-base --layers 0 --frozen 0 --rank 16 --rate 4e-4"
  teacher_lessons: "corpus/train/ontogum.spacy:gold:6 corpus/train/litbank.spacy:partial:2 corpus/train/gap.spacy:partial:2"
  # What the teacher labels: the assets, or a folder of your own .txt files.
  texts: "assets"
  # To adapt the shipped encoder, give "--start en_mini".
  student: "--base intfloat/e5-small-v2 --layers 8 --frozen 2"
  lessons: >-
    corpus/encoder/prose.spacy:model:2.3 corpus/train/ontogum.spacy:gold:5.5
    corpus/encoder/gap.spacy:model:2 corpus/encoder/gap_rest.spacy:partial:2
    corpus/train/litbank.spacy:partial:1 corpus/train/sample.spacy:gold:3
    corpus/encoder/written.spacy:model:4
  # Labelled documents that are in no lesson.
  held_out: "corpus/encoder/held_out.spacy"
  # For the `custom` workflow: your labelled data, and the pipeline that parses it.
  train: "corpus/my-train.jsonl"
  dev: "corpus/my-dev.jsonl"
  base: "en_core_web_sm"
  # The weights that it starts from: a name or a path, or "" for the default ones.
  start: ""
  name: "coref_sm"

# A git asset is only fetched into a folder that exists, hence those under assets/.
directories: ["corpus", "training", "metrics", "packages", "assets/narc", "assets/prose"]

assets:
  - dest: "assets/gum"
    git: {repo: "https://github.com/amir-zeldes/gum", branch: "V11.1.0", path: ""}
  - dest: "assets/gap/gap-development.tsv"
    url: "https://raw.githubusercontent.com/google-research-datasets/gap-coreference/83135f26025cdd705c04f77e940d0c9201116b80/gap-development.tsv"
    checksum: "58a81a76c0a59f63fc1a40b37ef36eb8"
  - dest: "assets/gap/gap-validation.tsv"
    url: "https://raw.githubusercontent.com/google-research-datasets/gap-coreference/83135f26025cdd705c04f77e940d0c9201116b80/gap-validation.tsv"
    checksum: "67d0ac9a2a821a7af51b3ca72e5eacab"
  - dest: "assets/names/ukprocessed.csv"
    url: "https://raw.githubusercontent.com/OpenGenderTracking/globalnamedata/84728b1bff891b30a2ce835059cc6160986c467f/assets/ukprocessed.csv"
    checksum: "8dcbb768b660c33c843f9d2cd3fec70a"
  # A git asset cannot name a commit. Ours was 3e50db0.
  - dest: "assets/litbank"
    git: {repo: "https://github.com/dbamman/litbank", branch: "master", path: ""}
  - dest: "assets/litbank/splits/train.ids"
    url: "https://raw.githubusercontent.com/dbamman/lrec2020-coref/master/data/litbank_tenfold_splits/0/train.ids"
    checksum: "15c5ba4376b458ca3bf0521d89a8e20d"
  - dest: "assets/litbank/splits/dev.ids"
    url: "https://raw.githubusercontent.com/dbamman/lrec2020-coref/master/data/litbank_tenfold_splits/0/dev.ids"
    checksum: "3d2a00b88c5eefb2b693a16afe7194fa"
  - dest: "assets/winobias/pro_stereotyped_type1.txt.dev"
    url: "https://raw.githubusercontent.com/uclanlp/corefBias/0bce984dd081bbc10b0622f326727a024c607895/WinoBias/wino/data/pro_stereotyped_type1.txt.dev"
    checksum: "14c04d4c19be526e6e6999a9bd7c8cfd"
  - dest: "assets/winobias/anti_stereotyped_type1.txt.dev"
    url: "https://raw.githubusercontent.com/uclanlp/corefBias/0bce984dd081bbc10b0622f326727a024c607895/WinoBias/wino/data/anti_stereotyped_type1.txt.dev"
    checksum: "2f6a4489d2cfe27cb737e6a514a57f47"
  - dest: "assets/winobias/pro_stereotyped_type2.txt.dev"
    url: "https://raw.githubusercontent.com/uclanlp/corefBias/0bce984dd081bbc10b0622f326727a024c607895/WinoBias/wino/data/pro_stereotyped_type2.txt.dev"
    checksum: "c20185a85b17130e36eca0241900766b"
  - dest: "assets/winobias/anti_stereotyped_type2.txt.dev"
    url: "https://raw.githubusercontent.com/uclanlp/corefBias/0bce984dd081bbc10b0622f326727a024c607895/WinoBias/wino/data/anti_stereotyped_type2.txt.dev"
    checksum: "7b6ae90cd7ae4c7d88f1916dd80cfaaf"
  - dest: "assets/cast/2020_manual_evaluation_topics_v1.0.json"
    url: "https://raw.githubusercontent.com/daltonj/treccastweb/33846610b736da392efeab00e4c6f4519e0dacf1/2020/2020_manual_evaluation_topics_v1.0.json"
    checksum: "98ae2be2c82e294895a83e76b4133e19"
  - dest: "assets/cast/2021_manual_evaluation_topics_v1.0.json"
    url: "https://raw.githubusercontent.com/daltonj/treccastweb/33846610b736da392efeab00e4c6f4519e0dacf1/2021/2021_manual_evaluation_topics_v1.0.json"
    checksum: "eafb4d4c5b914baab02a71c474e4ecc4"
  - dest: "assets/democrat/dem1921_sg.dev.conll"
    url: "https://raw.githubusercontent.com/boberle/coreference_databases/e396e6fe353ddd6c9039294c13f1e86231cb39b1/democrat_dem1921/dem1921_sg.dev.conll"
    checksum: "0e0f64059f78b06865a15821cb493c20"
  - dest: "assets/ancora/es_ancora-corefud-dev.conllu"
    url: "https://raw.githubusercontent.com/acoli-repo/givenness-hierarchy/ed2a74325920b589ac681ebfe4d10c66262e3240/data/es/CorefUD_Spanish-AnCora/es_ancora-corefud-dev.conllu"
    checksum: "d15612da4ec2cc463c6c31c290419041"
  - dest: "assets/gerdracor/Emilia_Act1.part.xml.rksp.0.CoNLL2012.conll"
    url: "https://raw.githubusercontent.com/quadrama/gerdracor-coref/3e6f6bbbb5388de85ba2e2b125b8ceebbb45ffb5/conll/part/Emilia_Act1.part.xml.rksp.0.CoNLL2012.conll"
    checksum: "71528ab53ffcc9545c569237c4b05bcf"
  - dest: "assets/gerdracor/Emilia_Act2.part.xml.rksp.0.CoNLL2012.conll"
    url: "https://raw.githubusercontent.com/quadrama/gerdracor-coref/3e6f6bbbb5388de85ba2e2b125b8ceebbb45ffb5/conll/part/Emilia_Act2.part.xml.rksp.0.CoNLL2012.conll"
    checksum: "0ff03e24a54ca4861c028937ccbb02f1"
  - dest: "assets/gerdracor/Emilia_Act3.part.xml.rksp.0.CoNLL2012.conll"
    url: "https://raw.githubusercontent.com/quadrama/gerdracor-coref/3e6f6bbbb5388de85ba2e2b125b8ceebbb45ffb5/conll/part/Emilia_Act3.part.xml.rksp.0.CoNLL2012.conll"
    checksum: "99e3a2dad180e86970c7f1bf0e005220"
  - dest: "assets/gerdracor/Emilia_Act4.part.xml.rksp.0.CoNLL2012.conll"
    url: "https://raw.githubusercontent.com/quadrama/gerdracor-coref/3e6f6bbbb5388de85ba2e2b125b8ceebbb45ffb5/conll/part/Emilia_Act4.part.xml.rksp.0.CoNLL2012.conll"
    checksum: "181ab0cabc834d62cd76a6ae68bd58d9"
  - dest: "assets/gerdracor/Emilia_Act5.part.xml.rksp.0.CoNLL2012.conll"
    url: "https://raw.githubusercontent.com/quadrama/gerdracor-coref/3e6f6bbbb5388de85ba2e2b125b8ceebbb45ffb5/conll/part/Emilia_Act5.part.xml.rksp.0.CoNLL2012.conll"
    checksum: "f7abce0e05a9681be253e1a1a7213513"
  # Our commit was 2769503.
  - dest: "assets/narc/annotation_bokmaal"
    git: {repo: "https://github.com/ltgoslo/NARC", branch: "main", path: "data/v1.0/annotation_bokmaal"}
  # The rest is the prose that the encoder of en_mini learns from.
  - dest: "assets/tne/dev-v1.1.jsonl.gz"
    url: "https://raw.githubusercontent.com/yanaiela/TNE/cf4a605366c29c39270b972c90421e3aeecf425e/data/dev-v1.1.jsonl.gz"
    checksum: "b7fe710b60bf262e4eb4cb8201988bc7"
  - dest: "assets/tne/test_unlabeled-v1.1.jsonl.gz"
    url: "https://raw.githubusercontent.com/yanaiela/TNE/cf4a605366c29c39270b972c90421e3aeecf425e/data/test_unlabeled-v1.1.jsonl.gz"
    checksum: "141a3d090c0dbdd8b1f6549b00b895ba"
  # Our commit was 37f8db3.
  - dest: "assets/prose/onestop"
    git: {repo: "https://github.com/nishkalavallabhi/OneStopEnglishCorpus", branch: "master", path: "Texts-SeparatedByReadingLevel"}
  # Our commit was 9ea530d.
  - dest: "assets/prose/stories"
    git: {repo: "https://github.com/global-asp/pb-source", branch: "master", path: "en"}
  # Our commit was 0a55c75.
  - dest: "assets/prose/18f"
    git: {repo: "https://github.com/18F/18f.gsa.gov", branch: "main", path: "content/posts"}
  # Our commit was 3fe128b.
  - dest: "assets/prose/sotu"
    git: {repo: "https://github.com/stdlib-js/datasets-sotu", branch: "main", path: "data"}
  # Our commit was ccfb54f.
  - dest: "assets/prose/re-docred"
    git: {repo: "https://github.com/tonytan48/Re-DocRED", branch: "main", path: "data"}

workflows:
  all: [convert, convert-prose, tables, train, plurals, calibrate, evaluate, package]
  weights: [convert, convert-prose, tables, train, plurals, calibrate, train-max-antecedent, ship, fine-tune, export, ship-mini, train-context, xx-convert, xx-train, speech, follow-ups]
  mini: [convert, convert-prose, fine-tune, export, ship-mini]
  distil: [teach, label, fine-tune, export, fit]
  demo: [demo-convert, demo-train, demo-evaluate]
  custom: [custom-train, custom-package]

commands:
  - name: convert
    help: "Parse the corpora with en_core_web_sm, into corpus/"
    script:
      - "python -m scripts.convert corpus --data '${vars.data}'"
    deps: ["scripts/convert.py", "scripts/corpora.py", "corpus/sample/train.txt"]
    outputs: ["corpus/train", "corpus/calibration.spacy", "corpus/calibration_gum.spacy", "corpus/dev.spacy", "corpus/test.spacy"]

  - name: tables
    help: "Learn the word tables and the boundary model, and set the prior weights"
    script:
      - "python -m scripts.tables '${vars.data}' '${vars.wordnet}' corpus/train/ontogum.spacy training/tables.npz"

  - name: train
    help: "Train en_max_margin: latent, cost-weighted max-margin"
    script:
      - "python -m spacy train configs/max_margin.cfg -o training/max_margin --paths.train corpus/train --paths.dev corpus/dev.spacy --paths.weights training/tables.npz --system.seed ${vars.seed}"

  - name: plurals
    help: "Add the model of plurals with two antecedents to en_max_margin"
    script:
      - "python -m scripts.split_model '${vars.data}' corpus/train training/max_margin/model-last"

  - name: calibrate
    help: "Fit en_max_margin's confidences on held-out data"
    script:
      - "python -m scripts.calibrate training/max_margin/model-last corpus"

  - name: evaluate
    help: "Score en_max_margin on OntoGUM dev"
    script:
      - "python -m spacy_bpm evaluate training/max_margin/model-last corpus/dev.spacy --reuse-parse -o metrics/dev.json"

  - name: package
    help: "Build a wheel of en_core_web_sm with en_max_margin, in packages/"
    script:
      - "python -m scripts.assemble training/max_margin/model-last training/assembled --overwrite"
      - "python -m spacy package training/assembled packages --name ${vars.name} --build wheel --force"

  - name: train-max-antecedent
    help: "Train and calibrate the 2004 model"
    script:
      - "python -m spacy train configs/max_antecedent.cfg -o training/max_antecedent --paths.train corpus/train --paths.dev corpus/dev.spacy --paths.weights training/tables.npz --system.seed ${vars.seed}"
      - "python -m scripts.split_model '${vars.data}' corpus/train training/max_antecedent/model-last"
      - "python -m scripts.calibrate training/max_antecedent/model-last corpus"

  - name: ship
    help: "Replace the weights inside the package with the two trained models"
    script:
      - "python -m scripts.ship training/max_margin/model-last en_max_margin"
      - "python -m scripts.ship training/max_antecedent/model-last en_max_antecedent"

  - name: convert-prose
    help: "Parse the model-labelled texts, into corpus/encoder/"
    script:
      - "python -m scripts.encoder.convert corpus/encoder '${vars.data}'"

  - name: teach
    help: "Fine-tune a large teacher with low-rank adapters (needs the tune extra)"
    script:
      - "python -m scripts.encoder.fine_tune training/teacher.pt ${vars.teacher_lessons} ${vars.teacher} --data '${vars.data}' --device ${vars.device} --seed ${vars.seed}"
      - "python -m scripts.encoder.export training/teacher.pt training/teacher.npz"

  - name: label
    help: "Let the teacher label texts, into corpus/taught/"
    script:
      - "python -m scripts.encoder.label training/teacher.npz '${vars.texts}' corpus/taught --base '${vars.base}' --device ${vars.device}"

  - name: fine-tune
    help: "Fine-tune the small encoder on the lessons (needs the tune extra)"
    script:
      - "python -m scripts.encoder.fine_tune training/student.pt ${vars.lessons} ${vars.student} --data '${vars.data}' --device ${vars.device} --seed ${vars.seed}"

  - name: export
    help: "Round that encoder to 8 bits, and put it beside the hashed weights of en_max_margin"
    script:
      - "python -m scripts.encoder.export training/student.pt training/student.npz"

  - name: fit
    help: "Fit the last layer on documents that the encoder did not learn from"
    script:
      - "python -m spacy train configs/en_mini.cfg -o training/en_mini --paths.train '${vars.held_out}' --paths.dev corpus/dev.spacy --paths.weights training/student.npz --system.seed ${vars.seed}"

  - name: ship-mini
    help: "Fit the exported weights' plurals and confidences, and replace the package's en_mini with them"
    script:
      - "python -m scripts.split_model '${vars.data}' corpus/train training/student.npz"
      - "python -m scripts.calibrate training/student.npz corpus --precision 0.9 --of-descriptions 0.8"
      - "python -m scripts.ship training/student.npz en_mini"

  - name: train-context
    help: "Train, calibrate and ship en_context (needs the context extra)"
    script:
      - "python -m scripts.context_start training/tables.npz training/context_start.npz"
      - "python -m spacy train configs/en_context.cfg -o training/en_context --paths.train corpus/train --paths.dev corpus/dev.spacy --paths.weights training/context_start.npz --system.seed ${vars.seed}"
      - "python -m scripts.split_model '${vars.data}' corpus/train training/en_context/model-last"
      - "python -m scripts.context_boundaries '${vars.data}' corpus/train/ontogum.spacy training/en_context/model-last"
      - "python -m scripts.calibrate training/en_context/model-last corpus --precision 0.9 --every 3"
      - "python -m scripts.ship training/en_context/model-last en_context"

  - name: xx-convert
    help: "Install five base pipelines, and parse the corpora for xx_context into corpus/languages/"
    script:
      - "python scripts/get_base_pipeline.py en_core_web_sm nb_core_news_md fr_core_news_md es_core_news_md de_core_news_sm"
      - "python -m scripts.convert_languages corpus/languages '${vars.data}'"
    deps: ["scripts/convert_languages.py", "scripts/corpora.py"]
    outputs: ["corpus/languages"]

  - name: xx-train
    help: "Fit the probes, train and calibrate xx_context, and replace the package's copy"
    script:
      - "python -m scripts.probes corpus/languages/train/en.spacy corpus/languages/train/nb.spacy training/probes.npz"
      - "python -m spacy train configs/xx_context.cfg -o training/xx_context --paths.train corpus/languages/train --paths.dev corpus/languages/dev --paths.tables training/probes.npz --system.seed ${vars.seed}"
      - "python -m spacy_bpm calibrate training/xx_context/model-last corpus/languages/dev --precision 0.9"
      - "python -m scripts.ship training/xx_context/model-last xx_context"

  - name: speech
    help: "Fit the model of who says a quotation, and replace the package's speech.npz"
    script:
      - "python -m scripts.speech_model '${vars.data}'"

  - name: follow-ups
    help: "Fit the model by which Chat follows a topic, and replace the package's follow_ups.json"
    script:
      - "python -m scripts.follow_up_model"

  - name: train-paper
    help: "Train the 2005 objective as written; --vars.penalty hinge for the plain hinge"
    script:
      - "python -m spacy train configs/paper_2005.cfg -o training/paper_2005 --components.bpm_coref.objective.penalty ${vars.penalty} --paths.train corpus/train --paths.dev corpus/dev.spacy --paths.tables training/tables.npz --system.seed ${vars.seed}"

  - name: line-search
    help: "Train configs/<vars.config>.cfg by full-batch gradient descent"
    script:
      - "python -m spacy_bpm descend configs/${vars.config}.cfg -o training/${vars.config}_line_search --overwrite --steps 60 --paths.train corpus/train --paths.dev corpus/dev.spacy --paths.tables training/tables.npz --system.seed ${vars.seed}"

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
      - "python -m scripts.benchmark '${vars.data}' corpus '${vars.cases}' --wordnet '${vars.wordnet}'"

  - name: errors
    help: "Print the shipped weights' errors on OntoGUM dev, by kind"
    script:
      - "python -m scripts.errors corpus/dev.spacy"

  - name: margin-plot
    help: "Plot precision and recall against the margin (needs matplotlib)"
    script:
      - "python -m scripts.margin_plot corpus/dev.spacy docs/margin.png"

  - name: threshold-plot
    help: "Plot the precision of replacements against their recall (needs matplotlib)"
    script:
      - "python -m scripts.threshold_plot '${vars.data}' corpus docs/threshold.png"

  - name: new-language
    help: "Measure what 20 Norwegian documents bring to weights that saw only English"
    script:
      - "python -m scripts.new_language corpus/languages"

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

  - name: custom-train
    help: "Adapt the weights to your own data, on top of the base pipeline"
    script:
      - "python -m spacy_bpm train '${vars.train}' --dev '${vars.dev}' -o training/custom --base '${vars.base}' --weights '${vars.start}' --overwrite"

  - name: custom-package
    help: "Build a wheel of that pipeline"
    script:
      - "python -m spacy package training/custom packages --name ${vars.name} --build wheel --force"
