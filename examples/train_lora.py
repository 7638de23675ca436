"""Train a small LoRA on SmolLM2-135M to write dates as archive codes. It takes a few minutes on a CPU.

Run it in a workspace, and then score its checkpoints on the dates that it held out:

    seethink checkpoints training dataset=table dataset.source=data/dates.csv reasoner.max_new_tokens=12 -o curve.png
"""

import csv
import datetime
import random
from pathlib import Path

import peft
import transformers

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ENDING = "\nReply with the answer alone, as briefly as you can."  # as seethink words a table's open question
STEPS, BATCH, HELD_OUT = 36, 6, 64
# The model's own template adds a system prompt, which would double the work. Each checkpoint is saved with this one.
TEMPLATE = "<|im_start|>user\n{{ messages[-1].content }}<|im_end|>\n<|im_start|>assistant{{ '\\n' }}"


def dates(count: int) -> list[dict[str, str]]:
    """Return questions about different days, with answers such as 19870303."""
    days = (datetime.date(1940, 1, 1) + datetime.timedelta(day) for day in random.Random(0).sample(range(30000), count))
    return [{"question": f"Archive code of {day.day} {day:%B %Y}?", "answer": f"{day:%Y%m%d}"} for day in days]


def main() -> None:
    rows = dates(HELD_OUT + STEPS * BATCH)
    Path("data").mkdir(exist_ok=True)
    with Path("data/dates.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, ["question", "answer"])
        writer.writeheader()
        writer.writerows(rows[:HELD_OUT])

    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    tokenizer.chat_template = TEMPLATE

    def encoded(row: dict[str, str]) -> dict[str, list[int]]:
        chat = [{"role": "user", "content": row["question"] + ENDING}]
        prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"]
        answer = [*tokenizer.encode(row["answer"]), tokenizer.eos_token_id]
        return {"input_ids": prompt + answer, "labels": [-100] * len(prompt) + answer}

    transformers.set_seed(0)
    model = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32")
    trainer = transformers.Trainer(
        peft.get_peft_model(model, peft.LoraConfig(task_type="CAUSAL_LM", lora_alpha=16, target_modules="all-linear")),
        transformers.TrainingArguments(
            "training", max_steps=STEPS, per_device_train_batch_size=BATCH, learning_rate=1.5e-3, save_steps=6
        ),
        data_collator=transformers.DataCollatorForSeq2Seq(tokenizer),
        train_dataset=[encoded(row) for row in rows[HELD_OUT:]],
    )
    trainer.train()


if __name__ == "__main__":
    main()
