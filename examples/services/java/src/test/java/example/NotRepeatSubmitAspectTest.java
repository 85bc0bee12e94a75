package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.mockito.Mockito.RETURNS_DEEP_STUBS;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import java.time.Duration;
import java.util.Map;
import org.aspectj.lang.ProceedingJoinPoint;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.mock.web.MockHttpServletRequest;

/** The ordinary tests. They pass, although the design is wrong. */
class NotRepeatSubmitAspectTest {
  private final RedissonClient redisson = mock(RedissonClient.class);
  private final RLock lock = mock(RLock.class);
  private final StringRedisTemplate records = mock(StringRedisTemplate.class, RETURNS_DEEP_STUBS);
  private final ProceedingJoinPoint method = mock(ProceedingJoinPoint.class);
  private final MockHttpServletRequest request = new MockHttpServletRequest();

  private Object call() throws Throwable {
    NotRepeatSubmit settings =
        PayController.class.getMethod("pay", Map.class).getAnnotation(NotRepeatSubmit.class);
    return new NotRepeatSubmitAspect(redisson, records, request).runOnce(method, settings);
  }

  @BeforeEach
  void holdTheLock() {
    when(redisson.getLock("SPY-LOCK")).thenReturn(lock);
    when(lock.isLocked()).thenReturn(true);
    when(lock.isHeldByCurrentThread()).thenReturn(true);
    request.setParameter("token", "a");
  }

  @Test
  void theFirstCallRunsAndIsStored() throws Throwable {
    when(records.opsForValue().get("a")).thenReturn(null);
    when(method.proceed()).thenReturn(Map.of("id", 1));
    assertEquals(Map.of("id", 1), call());
    verify(records.opsForValue()).set("a", "{\"id\":1}", Duration.ofDays(30));
  }

  @Test
  void aRepeatGetsTheStoredText() throws Throwable {
    when(records.opsForValue().get("a")).thenReturn("{\"id\":1}");
    assertEquals("{\"id\":1}", call());
    verify(method, never()).proceed();
  }

  @Test
  void aMissingTokenFailsAndUnlocks() {
    request.removeParameter("token");
    assertThrows(IllegalArgumentException.class, this::call);
    verify(lock).unlock();
  }
}
