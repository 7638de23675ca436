"""Put the stored replies and the runs under DVC, so that co-authors need not pay for them again.

example:
  seethink share && git add -A && git commit -m "Share the sweep" && dvc push && git push
"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add nothing, since the command takes no arguments."""


def run(arguments: argparse.Namespace) -> None:
    from seethink.api.sharing import share

    shared = share()
    print(f"{shared.new_replies:,} new replies, and {len(shared.new_runs):,} new or changed runs of {shared.runs:,}.")
    if shared.pending_calls:
        print(f"{shared.pending_calls:,} calls are in pending batches, and stay behind. Collect them, and share again.")
    if shared.left_behind:
        print("Co-authors can report these runs. To plan or run them they also need these, which stay behind:")
        print("\n".join(f"  {name}" for name in shared.left_behind))
        print("If their licence allows it, send each with `dvc add PATH && git add -f PATH.dvc`, or copy it by hand.")
    if not shared.has_remote:
        print("DVC has no remote yet. Add one with `dvc remote add -d shared FOLDER_OR_URL`.")
    print('To send them: git add -A && git commit -m "Share results" && dvc push && git push')
