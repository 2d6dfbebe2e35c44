"""Fine-tuning with BLEU as the reward (Wan et al., 2018)."""

from typing import Literal

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn

from graphsum.metrics.sentence_bleu import bleu_ncs
from graphsum.models import GraphToSequence, Loss, ModelConfig
from graphsum.models.batch import GraphBatch
from graphsum.models.sequences import Memory
from graphsum.settings import Settings
from graphsum.text.vocabulary import Vocabulary
from graphsum.training.objectives.likelihood import Likelihood

_EXTRA_PIECES = 8  # by which a sample may be longer than the batch's longest reference


class ActorCriticConfig(Settings):
    name: Literal["actor-critic"] = "actor-critic"
    critic_from_epoch: NonNegativeFloat = 10.0
    actor_from_epoch: NonNegativeFloat = 11.0
    reward_weight: NonNegativeFloat = 4.0

    def build(self, model: ModelConfig, vocabulary: Vocabulary, smoothing: float) -> Likelihood:
        return ActorCritic(self, model.width, vocabulary, smoothing)


class ActorCritic(Likelihood):
    """First the likelihood alone. Then a critic learns to foresee the BLEU of texts that the model samples. Then
    each sampled piece also becomes more likely by as much as its text beat the critic's forecast."""

    def __init__(self, config: ActorCriticConfig, width: int, vocabulary: Vocabulary, smoothing: float) -> None:
        super().__init__(smoothing)
        self.config = config
        self.vocabulary = vocabulary
        self.critic = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, 1), nn.Sigmoid())

    def forward(self, network: GraphToSequence, batch: GraphBatch, epoch: float) -> Loss:
        if epoch < self.config.critic_from_epoch:
            return super().forward(network, batch, epoch)
        memory = network.encode(batch).memory
        likelihood = network.teacher_force(memory, batch.target_id, batch.target_length, self.smoothing).loss
        samples = self.sample(network, memory, int(batch.target_length.max()) + _EXTRA_PIECES)
        references = (self._text(ids) for ids in batch.target_id.split(batch.target_length.tolist()))
        rewards = [bleu_ncs(self._text(ids), [text]) for ids, text in zip(samples, references, strict=True)]

        lengths = batch.target_length.new_tensor([len(ids) for ids in samples])
        sampled = network.teacher_force(memory, torch.cat(samples), lengths)
        forecast = self.critic(sampled.states.detach()).squeeze(1).float()
        advantage = forecast.new_tensor(rewards).repeat_interleave(lengths) - forecast
        total = likelihood.total + advantage.square().sum()
        if epoch >= self.config.actor_from_epoch:
            total = total + self.config.reward_weight * (advantage.detach() * sampled.loss.nll).sum()
        return Loss(total, likelihood.nll)

    @torch.no_grad()
    def sample(self, network: GraphToSequence, memory: Memory, max_length: int) -> list[Tensor]:
        """For each graph the pieces of one text, with its end mark if it came to one."""
        special = self.vocabulary.special_ids
        cache = network.decoder.start(memory, hypotheses=1, max_length=max_length)
        steps = [memory.ids.new_full((len(memory.ids), 1), special.start)]
        lengths = torch.zeros_like(steps[0])
        is_going = torch.ones_like(lengths, dtype=torch.bool)
        while len(steps) <= max_length and is_going.any():
            steps.append(torch.multinomial(network.step(steps[-1], cache).squeeze(1).exp(), 1))
            lengths = lengths + is_going
            is_going = is_going & (steps[-1] != special.end)
        return [ids[:length] for ids, length in zip(torch.cat(steps[1:], 1), lengths.flatten().tolist(), strict=True)]

    def _text(self, ids: Tensor) -> str:
        special = self.vocabulary.special_ids
        return self.vocabulary.decode([id_ for id_ in ids.tolist() if id_ not in (special.end, *special.banned)])
