# Your own questions. See docs/own_data.md.
benchmark: seethink.benchmarks.table
source: null     # a table, a folder or archive with one, a list of them and of picture folders, or hf://datasets/OWNER/NAME
languages: [en]  # for OCR
encoding: null   # of its text files; by default detected
sheet: null      # of an xlsx file with several

# Of a hub dataset, or of a folder that is a copy of one.
config: null    # one, several or all
split: null
repo: null      # a preset's dataset, which `source` replaces
revision: null  # a branch, tag or commit; the run records the commit

# Needed only where a column has no usual name. `none` means that there is no such column.
columns:
  id: null
  question: null
  hint: null      # one column or several, shown before the question
  pictures: null  # one column or several
  caption: null   # for captioner=reference: a column for each picture, or one that lists them
  options: null   # a column for each, or one that lists them
  answer: null
  type: null
  cluster: null   # rows that share a value are not independent; by default those that share their first picture
  unit: null      # that a short answer is asked in
  decimals: null  # that a short answer is rounded to
breakdowns: null  # columns; by default every other one with 2 to 30 short values
id_pattern: null  # a regular expression for the ids, whose named groups serve as columns

# Needed only where the table could be read in two ways.
answer_is: null       # letter, text, index0 or index1
option_letters: null  # strip or keep the `B.` of `B. subtilis`
options_in: null      # columns, question or picture
picture_folder: null  # relative to the table
empty: null           # texts that stand for an empty cell, such as nan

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
