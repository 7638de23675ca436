def test_a_run_leaves_the_five_files_and_prints_its_score(lab):
    run = lab.run("reasoner.text='Solution: 1'")

    assert sorted(path.name for path in run.path.iterdir()) == [
        "config.yaml",
        "items.jsonl",
        "metrics.json",
        "predictions.jsonl",
        "usage.json",
    ]
    assert "score 50.0% (95% interval 25.4 to 74.6) on 12 items (12 ok)" in lab.out
    assert (run.usage["caption"]["computed"], run.usage["reason"]["computed"]) == (48, 12)
