import csv
import io

import numpy as np


def cells(text):
    return np.array(list(csv.reader(io.StringIO(text))))
