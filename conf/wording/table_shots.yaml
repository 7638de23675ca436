# The further templates of dataset=table under prompt.shots.
extends: table
shots: "Here are some questions with their answers.\n\n{examples}Now answer this question.\n\n"
shot: "{question}\nAnswer: {answer}\n\n"
