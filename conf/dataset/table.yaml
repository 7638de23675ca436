# Your own questions. See docs/own_data.md.
benchmark: seethink.benchmarks.table
source: null     # a table, a folder or archive with one, a list of them and of picture folders, or hf://datasets/OWNER/NAME
languages: [en]  # for OCR
encoding: null   # of its text files; by default detected

# The file's format. Each is found from the file unless it is set.
sheet: null      # of an xlsx file with several
rows: null       # the key under which a JSON object holds its list of rows
separator: null  # one character, or tab
header: null     # the number of the header's row; with 0 there is none, and the columns are column_1, column_2 and so on
skip_rows: null  # how many rows under the header are no questions, such as one that describes the columns
empty: null      # texts that stand for an empty cell, such as nan

# Of a hub dataset, or of a folder that is a copy of one.
config: null    # one, several or all
split: null
repo: null      # a preset's dataset, which `source` replaces
revision: null  # a branch, tag or commit; the run records the commit

# Which column holds what. `none` says that there is no such column, and `name?` that it may be absent.
# `seethink inspect FILE` shows what is proposed for each key that is not set.
columns:
  id: null             # without one, the rows count from 1
  question: null
  hint: null           # one column or several, shown before the question; by default context, passage and hint
  pictures: null       # one column or several, of paths, base64 or bytes
  picture_bytes: null  # the content of the pictures whose paths are in `pictures`
  caption: null        # for captioner=reference: a column for each picture, or one that lists them
  options: null        # a column for each, or one that lists them
  distractors: null    # wrong options, which are shuffled with the answer in a fixed order
  answer: null         # the right options, or a short answer, or a list of accepted ones
  type: null           # says single or multiple
  cluster: null        # rows that share a value are not independent; by default those that share their first picture
  unit: null           # that a short answer is asked in
  decimals: null       # that a short answer is rounded to
  probe_of: null       # the id of the item whose picture this row asks a simple question about, for `seethink diagnose`
  unused: null         # long texts that no prompt should show, or all for every column that is not named
breakdowns: null   # columns, or `file` for each table's name; by default every other column with a few short values
id_pattern: null   # a regular expression for the ids, whose named groups serve as columns
instruction: null  # a sentence that says what form a short answer takes, shown after the question

# How the table writes things. Each is proposed from the whole table unless it is set.
answer_is: null       # the right option's letter, its text, or its number from 0 (index0) or from 1 (index1)
answer_in: null       # cell, or solution where the cell is a worked solution that marks its result with ####, \boxed or <answer>
answer_names: null    # the short answers that each code stands for, as in {"1": "yes", "0": "no"}
choose: null          # one option or several, in the rows that state no type
option_letters: null  # strip or keep the `B.` of `B. subtilis`
options_in: null      # columns; question, to take them out and list them anew; or picture, to list none where the question is empty
question_in: null     # column, or picture if a row with a picture may have no question
picture_tags: null    # <image 1> counts from1 or from0, or names parts of the row's one picture
picture_folder: null  # the one folder in which pictures are looked for, relative to the table
needs_pictures: null  # true stops a run that uses pictures if no column holds any, as the presets do

bad_rows: null   # skip leaves them out and counts them; by default one stops the run

# How short answers are marked. See docs/scoring.md.
metric: null              # equal (the default), anls, relaxed, vqa, contains, contains_formula, or your own module.function
metric_by: null           # another metric for some rows, by a breakdown column's value: {dataset: {HME100k: contains_formula}}
match: null               # for `equal`: value (the default), or exact, which compares text alone, so that 7.0 is not 7
tolerance: null           # for `equal`: accept a number within this share of the reference, such as 0.05
absolute_tolerance: null  # for `equal`: accept a number within this distance of the reference, such as 0.001

# How the rows' scores make the run's score. See docs/comparing.md.
aggregate: null   # mean, mean_of_groups, all_in_group, circular, rows_and_groups, mme or f1; by default circular if questions have rotated copies, else mean
categories: null  # the column whose categories mean_of_groups averages and mme adds up; of a list, the first that exists; `id` is the id without its closing number
group_by: null    # the columns that a group's rows share, for all_in_group, rows_and_groups and mme; a list of lists gives several groupings
positive: null    # the answer whose F1 is the score; by default yes

name: null      # what tables and reports call the benchmark; by default the file's stem
paper: null     # authors, title and year
citation: null  # its BibTeX entry
