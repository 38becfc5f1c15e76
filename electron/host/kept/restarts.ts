import type { Finding } from '#shared/checks.ts';
import { Cancelled, type Failure } from '#shared/failure.ts';
import type { JsonObject } from '#shared/json.ts';
import { contractChanges } from '../contracts/changes.ts';
import { contractOf } from '../contracts/contract.ts';
import type { Connection } from '../servers/connecting.ts';
import type { Server } from '../servers/server.ts';

/** Why a command meets another process than the one before it did, and what that changed. */
export interface Restart {
  changedFile?: string;
  /** How the last process ended by itself. */
  crash?: Failure;
  changes: Finding[];
}

/** Follows a server from one command to the next. */
export class Restarts {
  private last?: { connection: Connection; contract: Promise<JsonObject | undefined> };
  private cause: Omit<Restart, 'changes'> = {};
  private readonly noteSave = (changedFile: string) => {
    this.cause.changedFile = changedFile;
  };

  /** Waits until the server runs the code that is on the disk now. Each restart is told to one caller. */
  async upToDate(server: Server): Promise<Restart | undefined> {
    server.dev.listeners.add(this.noteSave);
    server.dev.catchUp();
    const connection = await connected(server);
    const { last, cause } = this;
    if (last?.connection === connection) return undefined;
    const contract = contractOf(server).catch(() => undefined);
    this.last = { connection, contract: contract.then((read) => read ?? last?.contract) };
    this.cause = {};
    void connection.rpc.ended.then((fault) => {
      if (fault) this.cause.crash = fault.failure;
    });
    const [before, after] = [await last?.contract, await contract];
    return last && { ...cause, changes: before && after ? contractChanges(before, after) : [] };
  }
}

/** A save during a start calls that start off, and begins another. */
async function connected(server: Server): Promise<Connection> {
  try {
    return await server.start();
  } catch (error) {
    if (error instanceof Cancelled && server.isUp) return connected(server);
    throw error;
  }
}
