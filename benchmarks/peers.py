"""Usual alternatives to `backnumber layout`: python -m benchmarks.peers NAME FOLDER WORKERS

A peer makes only one mean page of a directory, and a bare loop only decodes.
"""

import io
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

SIZE = (336, 448)  # as large as our thumbnails


def decode_with_pillow(data):
    return _downscale_image(Image.open(io.BytesIO(data)))


def decode_with_pillow_reduce(data):
    image = Image.open(io.BytesIO(data))
    # Pillow fails on a size that it rounds otherwise than OpenJPEG.
    image._size = tuple(-(-side // 8) * 8 for side in image.size)
    image.reduce = 3
    image.load()
    return _downscale_image(image)


def decode_with_draft(data):
    image = Image.open(io.BytesIO(data))
    image.draft("L", SIZE)
    image.load()


def decode_with_vips(data):
    """Whole blocks are averaged, as libvips decodes only what is asked for."""
    import pyvips

    pyvips.cache_set_max(0)
    image = pyvips.Image.new_from_buffer(data, "", access="sequential")
    block = max(image.height // SIZE[1], 1)
    image.shrink(block, block).write_to_memory()


def decode_with_pdfium(data):
    import pypdfium2

    document = pypdfium2.PdfDocument(data)
    document[0].render(scale=SIZE[1] / document[0].get_height(), grayscale=True)
    document.close()


DECODERS = {
    "plain Pillow": decode_with_pillow,
    "Pillow at reduce=3": decode_with_pillow_reduce,
    "bare draft": decode_with_draft,
    "bare pyvips": decode_with_vips,
    "bare pypdfium2": decode_with_pdfium,
}


def _downscale_image(image):
    return np.asarray(image.convert("L").resize(SIZE, Image.Resampling.BOX), float)


def _decode(name, path):
    return DECODERS[name](path.read_bytes())


def main(name, directory, workers):
    if name == "dask-image":
        from dask_image.imread import imread

        mean = imread(f"{directory}/*").mean(axis=0).compute(num_workers=int(workers))
        return _downscale_image(Image.fromarray(mean.astype(np.uint8)))
    paths = sorted(Path(directory).iterdir())
    with ProcessPoolExecutor(int(workers)) as pool:
        pages = pool.map(_decode, [name] * len(paths), paths, chunksize=1 + len(paths) // 100)
        return sum(page for page in pages if page is not None) / len(paths)


if __name__ == "__main__":
    main(*sys.argv[1:])
