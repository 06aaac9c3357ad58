import java.util.concurrent.Phaser;

/** An app that deadlocks at once: two transfers lock the same accounts in opposite orders. */
public class Transfers {
  private static final Phaser bothHoldOne = new Phaser(2);

  public static void main(String[] args) {
    Object savings = new Object();
    Object current = new Object();
    new Thread(() -> transfer(savings, current), "transfer-out").start();
    new Thread(() -> transfer(current, savings), "transfer-in").start();
  }

  private static void transfer(Object from, Object to) {
    synchronized (from) {
      bothHoldOne.arriveAndAwaitAdvance();
      System.out.println(Thread.currentThread().getName() + " has begun");
      synchronized (to) {
        System.out.println("done");
      }
    }
  }
}
