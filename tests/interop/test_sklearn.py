import numpy as np
import pandas as pd
import polars as pl
import pytest
from reference import bits
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer
from sklearn.utils.estimator_checks import parametrize_with_checks

import walshlearn as wl


@parametrize_with_checks([wl.FourierRegressor(), wl.FourierClassifier()])
def test_conventions(estimator, check):
    check(estimator)


def test_in_a_pipeline_and_a_search(rng):
    X = rng.normal(size=(150, 8))
    pipeline = make_pipeline(Binarizer(), wl.FourierRegressor())
    search = GridSearchCV(pipeline, {"fourierregressor__max_degree": [1, 2]}, cv=2)
    search.fit(X, np.sign(X[:, 0] * X[:, 1]) + (X[:, 2] > 0))
    assert search.best_params_ == {"fourierregressor__max_degree": 2}
    assert search.best_score_ == pytest.approx(1)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_with_text_and_three_classes(rng, frame):
    colour, noise = rng.choice(["red", "green", "blue"], 300), bits(rng, 300, 7)
    table = frame({"colour": colour.tolist(), **{f"b{i}": noise[:, i] for i in range(7)}})
    y = np.where(colour == "red", "stop", np.where(noise[:, 0] ^ noise[:, 1], "go", "wait"))
    classifier = wl.FourierClassifier().fit(table[:200], y[:200])
    assert classifier.predict(table[200:]).tolist() == y[200:].tolist()
    assert classifier.predict_proba(table).sum(axis=1) == pytest.approx(1)
    assert "colour=red" in str(classifier.models_[1])


def test_probabilities_are_calibrated(rng):
    X = bits(rng, 6000, 12)
    chances = 1 / (1 + np.exp(-(1.0 - 2 * X) @ rng.normal(0, 0.7, 12)))
    y = rng.random(6000) < chances
    classifier = wl.FourierClassifier().fit(X[:1000], y[:1000])
    assert log_loss(y[1000:], classifier.predict_proba(X[1000:])) < log_loss(y[1000:], chances[1000:]) + 0.03
    assert np.array_equal(classifier.decision_function(X) > 0, classifier.predict(X))
    assert np.array_equal(classifier.model_.predict(X), classifier.predict(X))


def test_a_fraction_where_bits_were_fitted_is_an_error(rng):
    X = bits(rng, 50, 4)
    with pytest.raises(ValueError, match=r"column x2 holds '0\.5'"):
        wl.FourierRegressor().fit(X, X[:, 0]).predict([[0, 1, 0.5, 0]])
