"""Kills workers, the service and the app at random moments, and checks that nothing is lost."""

import argparse
import random

from benchmarks.harness import fresh_workspace, table
from tests.workers import chaos

VICTIMS = ("worker", "workers", "service", "app")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=2)
    arguments = parser.parse_args()
    victims = random.Random(arguments.seed).choices(VICTIMS, k=arguments.kills)
    with fresh_workspace() as workspace:
        kills, results = chaos.havoc(workspace, victims, arguments.seed)
    with fresh_workspace() as workspace:
        same = results.items() & chaos.undisturbed(workspace, results).items()
    groups = {victim: [kill for kill in kills if kill.victim == victim] for victim in VICTIMS}
    table(
        ["Killed", "Times", "The run was then", "Longest wait for that"],
        (
            [
                victim,
                len(own),
                ", ".join(sorted({kill.became for kill in own})),
                f"{max(kill.seconds for kill in own):.1f} s",
            ]
            for victim, own in groups.items()
            if own
        ),
    )
    print(f"\n{len(same)} of {len(results)} searches gave the result of an undisturbed one.")


if __name__ == "__main__":
    main()
