"""Applies the weights that another run trained to this run's data."""

from egan_core.spec.options import PredictOptions
from egan_core.spec.trials import PredictTrial, TrainTrial
from egan_core.workflows.runner import Job
from egan_core.workflows.study import Study


def predict(study: Study, options: PredictOptions) -> None:
    trained, jobs = {each.key: each.trial for each in study.runner.trials(options.source)}, []
    for key in options.weights:
        source = trained[key]
        assert isinstance(source, TrainTrial)
        work = study.planner.work(source.space, source.hyperparameters.hidden)
        fields = study.fields(work, source.hyperparameters, 0)
        fields["data"] = fields["data"].model_copy(update={"split": None, "class_weights": False})
        trial = PredictTrial(
            **fields,
            architecture=source.architecture,
            weights=key,
            mean_graph_size=options.mean_graph_size,
        )
        jobs.append(Job(trial, work))
    study.run("predict", jobs, 1)
