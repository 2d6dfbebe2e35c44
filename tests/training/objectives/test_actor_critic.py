import pytest
import torch

from graphsum.training.objectives.actor_critic import ActorCriticConfig
from tests.systems import Subject, tiny


@pytest.mark.parametrize(("sample", "direction"), [("Pick the greater.", 1), ("Record each item now", -1)])
def test_the_stages_and_that_a_sample_gains_only_if_it_beats_the_forecast(sample, direction, monkeypatch):
    subject, config = Subject.of("code/rl-hybrid2seq"), ActorCriticConfig(critic_from_epoch=1, actor_from_epoch=2)
    objective = config.build(tiny("code/rl-hybrid2seq").model, subject.vocabulary, 0.0)
    network, batch, ids = subject.network, subject.batch(slice(1)), torch.tensor(subject.vocabulary.encode(sample))
    monkeypatch.setattr(objective, "sample", lambda *_: [ids])

    def gradients(loss):
        weights = [network.decoder.combine.weight, objective.critic[2].bias]
        return torch.autograd.grad(loss, weights, materialize_grads=True)

    (plain, no_critic), (same, critic), (with_actor, _) = (gradients(objective(network, batch, e)[0]) for e in range(3))
    memory = network.encode(batch).memory
    likelihood = gradients(-network.teacher_force(memory, ids, torch.tensor([len(ids)])).loss.total)[0]
    torch.testing.assert_close(same, plain)
    assert (float(no_critic), float(-critic.sign())) == (0, direction)
    assert direction * torch.cosine_similarity((plain - with_actor).flatten(), likelihood.flatten(), 0) > 0.8


def test_samples_stop_at_their_end_mark():
    subject = Subject.of("code/rl-hybrid2seq")
    objective = ActorCriticConfig().build(tiny("code/rl-hybrid2seq").model, subject.vocabulary, 0.0)
    steps = iter([[5, 2, 5, 5], [2, 5, 5, 5], [5, 5, 2, 5]])
    subject.network.step = lambda *_: torch.eye(9)[next(steps)].log().unsqueeze(1)
    samples = objective.sample(subject.network, subject.network.encode(subject.batch())[1], 3)
    assert [ids.tolist() for ids in samples] == [[5, 2], [2], [5, 5, 2], [5, 5, 5]]
