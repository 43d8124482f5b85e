"""SAVAE's defaults on 20 Newsgroups: its scores beside NVDM's, and its costs beside the paper's doc2vec."""

from tempfile import TemporaryDirectory

from benchmarks.corpora import load_task
from benchmarks.peers import PAPER_DOC2VEC, GensimDoc2Vec, Ours, fit_seconds
from benchmarks.runs import SCRIPT, SEEDS, mean, metrics_of, publish, run_process, runs, spread
from benchmarks.targets import judge, table


def seeds(model):
    return runs("savae", f"model={model}", "data=20ng", "callbacks.perplexity=null", SEEDS)


def main():
    models = {model: seeds(model) for model in ("savae", "nvdm")}
    task = load_task("20ng")
    ours, gensim = (
        fit_seconds(peer, task)
        for peer in (Ours(task.corpus, model="savae"), GensimDoc2Vec(task.corpus, **PAPER_DOC2VEC))
    )
    with TemporaryDirectory() as folder:
        _, peak = run_process(*SCRIPT, "model=savae", "data=20ng", f"out={folder}/run", DOCVECS_CACHE=folder)
        metrics = metrics_of(f"{folder}/run")
    evaluations = metrics["time/encode"] + metrics["time/evaluate"]
    rows = [[name, spread(each, "test/map"), spread(each, "test/precision_at_10")] for name, each in models.items()]
    times = f"Seconds: SAVAE's fit {ours:.1f}, its evaluations {evaluations:.1f}, gensim's fit {gensim:.1f}"
    publish("savae", table(["model", "MAP", "P@10"], rows), times)
    judge(
        [
            ("MAP", mean(models["savae"], "test/map"), ">=", max(0.26, mean(models["nvdm"], "test/map"))),
            ("precision at 10", mean(models["savae"], "test/precision_at_10"), ">=", 0.38),
            ("fit / gensim's", ours / gensim, "<=", 1 / 4),
            ("evaluations / gensim's fit", evaluations / gensim, "<=", 1 / 5),
            ("peak memory, GB", peak, "<=", 1.5),
        ]
    )


if __name__ == "__main__":
    main()
