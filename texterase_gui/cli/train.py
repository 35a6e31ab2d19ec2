"""`texterase train`"""

from argparse import Namespace

from texterase_gui.cli.console import print_message
from texterase_gui.training.train import TrainingConfig, train_network


def run_train_command(arguments: Namespace) -> int:
    config = TrainingConfig(
        photo_directory=arguments.photos,
        font_directory=arguments.fonts,
        output_directory=arguments.output,
        labeled_directories=tuple(arguments.labelled),
        engine=arguments.engine,
        preset=arguments.preset,
        max_minutes=arguments.minutes,
        total_steps=arguments.steps,
        batch_size=arguments.batch,
        seed=arguments.seed,
        initial_weights=arguments.start,
        backbone_weights=arguments.backbone,
        learning_rate_scale=arguments.rate,
        adversarial_weight=arguments.adversarial,
        uses_mask=arguments.uses_mask,
        thread_count=arguments.threads,
    )
    print_message(f"Wrote {train_network(config)}")
    return 0
