import { eventsDestination } from './destinations';

describe('the events service', () => {
  const batch = { events: [{ seq: 1 }] };

  it('is given nothing before every plugin has started', async () => {
    const publish = jest.fn(async () => {});
    const started = Promise.withResolvers();
    const sent = eventsDestination({ publish }, started.promise).send(batch);
    await new Promise(setImmediate);
    expect(publish).not.toHaveBeenCalled();
    started.resolve();
    await sent;
    expect(publish).toHaveBeenCalledTimes(1);
  });

  it('is offered an event again after an outage, and not one that is too large for it', async () => {
    const answering = statusCode =>
      eventsDestination(
        { publish: () => Promise.reject({ statusCode }) },
        Promise.resolve(),
      ).send(batch);
    await expect(answering(503)).rejects.toEqual({ statusCode: 503 });
    await expect(answering(413)).resolves.toBeUndefined();
  });
});
