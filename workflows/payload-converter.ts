import { DefaultPayloadConverter, type Payload } from '@temporalio/common';

/** A signal that cannot be decoded would fail every workflow task before any handler ran, so it becomes `undefined`. */
class LenientPayloadConverter extends DefaultPayloadConverter {
  override fromPayload<T>(payload: Payload): T {
    try {
      return super.fromPayload(payload);
    } catch {
      return undefined as T;
    }
  }
}

export const payloadConverter: DefaultPayloadConverter = new LenientPayloadConverter();
