from .alignment import alignment as alignment
from .evaluation import Evaluation as Evaluation
from .evaluation import evaluate as evaluate
from .kmeans import KernelKMeans as KernelKMeans
from .spectral import SpectralClustering as SpectralClustering
from .svm import SVC as SVC
from .svm import SVR as SVR
from .transformer import GramTransformer as GramTransformer
