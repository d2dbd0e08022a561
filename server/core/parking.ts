// A world is parked either for a fault, which its players may mend, or by the operator, who alone ends that.
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { WorldRecord } from '../storage/store.ts';

export function refuseOperatorParked({ parked, parkedByOperator }: WorldRecord): void {
  if (parkedByOperator) throw new TidekeepError('parked', parked as string);
}

export const withOperatorParking = (record: WorldRecord, reason?: string): WorldRecord => ({
  ...record,
  parked: `The server's operator has parked this world${reason ? `: ${reason}` : ''}`,
  parkedByOperator: true,
});

export const withoutParking = ({ parked, parkedByOperator, loads, ...record }: WorldRecord): WorldRecord =>
  record;

export const withoutFaultParking = (record: WorldRecord): WorldRecord =>
  record.parkedByOperator ? record : withoutParking(record);
