/** The sizes and times in which a laptop and a stack differ. No promise depends on them. */
export interface Timing {
  /** A segment closes when it is this old, or holds this many lines or bytes. */
  segmentMs: number;
  segmentLines: number;
  segmentBytes: number;
  /** It closes at this age already if a host is waiting for the links in it. */
  lingerMs: number;
  /** How often a turn reads its grant and the wanted state. */
  pollMs: number;
  /** A worker renews its lease when half of this has passed. */
  leaseMs: number;
  /** A turn ends rather than wait this long for a host. */
  idleMs: number;
  /** A turn starts no request after this. */
  turnMs: number;
  /** A turn that nobody has taken is sent again after this. */
  resendMs: number;
}
