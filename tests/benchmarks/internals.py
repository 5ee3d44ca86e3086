"""What the two uses of TensorFlow's internals are worth, by doing without each."""

from measure import FASHION_IMAGES, FASHION_LABELS, in_turns, table

WITHOUT = {
    "as it is": "",
    "with Keras, JAX and pandas left to load": "process._UNUSED = ()",
    "with TensorFlow imported on the main thread": (
        "from projector_export.pca import reduction as r; start = r.start_tensorflow\n"
        "r.start_tensorflow = lambda: (__import__('tensorflow'), start())[1]"
    ),
}


def run(scratch):
    row = table("Fashion-MNIST with `--layouts none`, whole process", "the command", "cost")
    arguments = ["export", FASHION_IMAGES, "--labels", FASHION_LABELS, "--layouts=none", "--logdir", scratch]
    programs = (f"from projector_export.cli import main, process\n{change}\nmain()" for change in WITHOUT.values())
    for name, cost in zip(WITHOUT, in_turns(*(["-c", program, *arguments] for program in programs)), strict=True):
        row(name, cost)
